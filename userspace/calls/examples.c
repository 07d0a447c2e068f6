// SPDX-License-Identifier: GPL-2.0
#include "base/message.h"
#include "base/number.h"
#include "calls/examples.h"

/* The function of this rank weighs half as much as the first, and so does the error. */
#define HALF_WEIGHT_RANK	100.0

struct func *example_func(const struct example_pass *pass, const struct call *call)
{
	struct funcs *funcs = &pass->examples->paths->funcs;

	return call->is_gap_mark ? funcs_gap_mark(funcs) :
	       funcs_of_event(funcs, pass->blame.source, &call->entry.event);
}

bool example_time(const struct example_pass *pass, const struct kft_event *exit, u64 *ns)
{
	const struct time_name *only = pass->examples->paths->only;
	const struct time_split *split = pass->blame.calls.split;

	if (!exit || (only && !split))
		return false;
	*ns = only ? split->ns[only - time_names] : exit->duration_ns;
	return true;
}

static struct func_examples *examples_of(struct examples *examples, const struct func *func)
{
	struct func_examples *of_func = map_get(&examples->funcs.by_key, func->index);

	if (!of_func) {
		of_func = xcalloc(1, sizeof(*of_func));
		of_func->func = func;
		ordered_add(&examples->funcs, func->index, of_func);
	}
	return of_func;
}

/* Returns the index of the name of @result among the @errors of a function. */
static size_t error_index(struct strings *errors, const struct result *result)
{
	char name[STATUS_NAME_MAX + sizeof(" (guessed)")];
	int index;

	stpcpy(stpcpy(name, result->name), result->guessed ? " (guessed)" : "");
	index = match_string(errors->all, errors->count, name);
	if (index >= 0)
		return (size_t)index;
	if (errors->count <= EXAMPLE_ERRORS_MAX)
		array_add(errors->all, errors->count,
			  xstrdup(errors->count < EXAMPLE_ERRORS_MAX ? name : "other errors"));
	return errors->count - 1;
}

static struct example_group *group_of(struct example_pass *pass, const struct func *func,
				      enum example_kind kind, unsigned int octave)
{
	struct examples *examples = pass->examples;
	struct func_examples *of_func = examples_of(examples, func);
	bool failed = kind == EXAMPLE_FAILED;
	size_t error = failed ? error_index(&of_func->errors, &pass->blame.result) : 0;
	u64 key = (u64)func->index << 24 | kind << 16 | error << 8 | octave;
	struct example_group *group = map_get(&examples->groups, key);

	if (!group) {
		group = xcalloc(1, sizeof(*group));
		group->kind = kind;
		group->error = failed ? of_func->errors.all[error] : NULL;
		group->octave = octave;
		map_put(&examples->groups, key, group);
		array_add(of_func->groups, of_func->count, group);
	}
	return group;
}

static void offer(struct example_pass *pass, const struct call *call, enum example_kind kind,
		  u64 ns)
{
	struct example_group *group = group_of(pass, example_func(pass, call), kind,
					       kind == EXAMPLE_OPEN ? 0 : octave_of(ns));
	size_t at = MIN(group->count, EXAMPLES_IN_GROUP - 1);

	group->calls++;
	if (at < group->count && group->all[at].ns >= ns)
		return;
	group->count = at + 1;
	for (; at && group->all[at - 1].ns < ns; at--)
		group->all[at] = group->all[at - 1];
	group->all[at] = (struct example){ .id = example_id(pass, call), .ns = ns };
}

static void on_end(struct calls *calls, struct track *track, struct call *call, enum call_end how,
		   const struct kft_event *exit)
{
	struct example_pass *pass = (struct example_pass *)calls;
	u64 ns;

	blame_ops.end(calls, track, call, how, exit);
	if (!call->selected || !example_time(pass, exit, &ns) ||
	    !selection_has_duration(calls->selection, exit->duration_ns))
		return;
	offer(pass, call, EXAMPLE_RETURNED, ns);
	if (pass->blame.result.kind == RESULT_ERROR)
		offer(pass, call, EXAMPLE_FAILED, ns);
}

u64 example_age(const struct example_pass *pass, const struct call *call)
{
	return sub_or_zero(pass->until_ns, call->entry.event.ns);
}

static void offer_open(struct calls *calls, struct track *track, struct call *call)
{
	struct example_pass *pass = (struct example_pass *)calls;
	u64 ns = example_age(pass, call);

	if (call->selected && ns && selection_has_duration(calls->selection, ns) &&
	    !pass->examples->paths->only)
		offer(pass, call, EXAMPLE_OPEN, ns);
}

static void ignore_finding(struct blame *blame, const struct finding *finding)
{
}

int examples_read(struct example_pass *pass, const struct calls_ops *ops, open_call_fn *on_open)
{
	struct examples *examples = pass->examples;

	for (pass->file = 0; pass->file < examples->files.count; pass->file++) {
		const char *path = examples->files.all[pass->file];
		struct source *source;

		messages_mute(true);
		source = examples->open(path);
		/* Opening may have ended the silence. */
		messages_mute(source);
		if (!source)
			return complain("%s can no longer be read" MORE
					"a page reads each recording three times; leave it in place",
					shown(path));
		pass->blame = (struct blame){
			.source = source, .conventions = examples->conventions, .ops = ops,
			.selection = examples->selection, .found = ignore_finding,
		};
		selection_check(examples->selection, source);
		blame_start(&pass->blame);
		while (calls_next(&pass->blame.calls))
			;
		pass->until_ns = calls_recorded_until(&pass->blame.calls);
		calls_visit_open(&pass->blame.calls, on_open);
		calls_finish(&pass->blame.calls);
		map_clear(&pass->blame.dismissed, free);
		selection_rewind(examples->selection);
		funcs_end_source(&examples->paths->funcs);
		source_close(source);
		messages_mute(false);
	}
	return 0;
}

static int by_total(const void *one, const void *other)
{
	const struct func_examples *a = ((const struct map_slot *)one)->value;
	const struct func_examples *b = ((const struct map_slot *)other)->value;

	return descending(a->func->total_ns, b->func->total_ns) ?:
	       ascending(a->func->index, b->func->index);
}

static int in_order(const void *one, const void *other)
{
	const struct example_group *a = *(void *const *)one, *b = *(void *const *)other;

	return ascending(a->kind, b->kind) ?: strcmp(a->error ?: "", b->error ?: "") ?:
	       descending(a->octave, b->octave);
}

/*
 * The slowest calls of the whole function, or of one of its errors, get @weight, a half of it, a
 * third and so on. Those that are only the slowest of their bar get much less. @slower is how many
 * calls the earlier groups of this kind and error have.
 */
static void weigh_group(struct examples *examples, struct example_group *group, u64 slower,
			double weight)
{
	for (size_t i = 0; i < group->count; i++) {
		struct example *example = &group->all[i], *twin;
		u64 rank = slower + i;

		example->is_first = !rank;
		example->weight = weight / (double)(rank < EXAMPLES_IN_GROUP ? rank + 1 :
						    EXAMPLES_IN_GROUP * (i + 1) * (i + 1));
		twin = map_get(&examples->by_id, example->id);
		if (!twin || twin->weight < example->weight)
			map_put(&examples->by_id, example->id, example);
		if (twin) {
			example->is_first |= twin->is_first;
			twin->is_first = example->is_first;
		}
	}
}

static void weigh(struct examples *examples)
{
	size_t ranks[EXAMPLE_OPEN + 1] = { 0 };

	array_sort(examples->funcs.items, examples->funcs.count, by_total);
	for (size_t i = 0; i < examples->funcs.count; i++) {
		struct func_examples *of_func = examples->funcs.items[i].value;
		const struct example_group *last = NULL;
		u64 slower = 0;

		array_sort(of_func->groups, of_func->count, in_order);
		for (size_t j = 0; j < of_func->count; last = of_func->groups[j++]) {
			struct example_group *group = of_func->groups[j];

			if (!last || last->kind != group->kind || last->error != group->error) {
				ranks[group->kind]++;
				slower = 0;
			}
			weigh_group(examples, group, slower,
				    1 / (1 + (double)ranks[group->kind] / HALF_WEIGHT_RANK));
			slower += group->calls;
		}
	}
}

int examples_choose(struct examples *examples)
{
	struct example_pass pass = { .examples = examples };
	struct calls_ops ops = blame_ops;

	ops.end = on_end;
	if (examples_read(&pass, &ops, offer_open))
		return -1;
	weigh(examples);
	return 0;
}

static bool free_func_examples(void *value, void *context)
{
	struct func_examples *of_func = value;

	while (of_func->errors.count)
		free((char *)of_func->errors.all[--of_func->errors.count]);
	free(of_func->errors.all);
	free(of_func->groups);
	free(of_func);
	return true;
}

void examples_free(struct examples *examples)
{
	ordered_sweep(&examples->funcs, free_func_examples, NULL);
	map_clear(&examples->groups, free);
	map_clear(&examples->by_id, NULL);
}
