// SPDX-License-Identifier: GPL-2.0
#include <search.h>

#include "base/json.h"
#include "base/memory.h"
#include "base/message.h"
#include "calls/blame.h"
#include "views/errors.h"
#include "views/event_format.h"
#include "views/values.h"

#define INDENT_MAX	40

struct group {
	struct bytes key;	/* the outcome, and each function with its error */
	struct bytes text;	/* of its first chain; all that follows the count */
	enum outcome outcome;
	bool guessed;		/* its origin has no type */
	size_t order;
	u64 count;
};

/* One line of a chain. */
struct step {
	const struct kft_event *entry;	/* NULL in a gap mark */
	const struct link *link;	/* NULL in a caller that was still running */
};

struct errors {
	struct blame blame;	/* first */
	const struct errors_options *options;
	void *by_key;
	struct group **groups;
	size_t nr_groups;
	struct writer *writer;	/* adds to @text */
	struct bytes *text;
};

static const struct {
	const char *word, *remark;
} outcomes[] = {
	[OUTCOME_FAILED] = { "failed", "" },
	[OUTCOME_UNREPORTED] = { "unreported", ", not returned by the top-level call" },
	[OUTCOME_UNKNOWN] = { "unknown", ", returned to a caller that was not recorded" },
	[OUTCOME_HANDLED] = { "handled", ", handled" },
};

static const char *function_of(struct errors *errors, const struct step *step,
			       char name[KFT_NAME_MAX])
{
	const struct kft_event *entry = step->entry;

	if (!entry)
		return GAP_MARK;
	*put_symbol(name, symbols_find(errors->blame.source->symbols, entry->func, entry->ns),
		    entry->func) = '\0';
	return name;
}

static const char *error_of(const struct step *step)
{
	return step->link && step->link->result.kind == RESULT_ERROR ?
	       step->link->result.name : NULL;
}

static bool has_exit(const struct step *step)
{
	return step->link && step->link->result.kind != RESULT_UNRECORDED;
}

static void print_text(struct errors *errors, enum outcome outcome, const struct step *steps,
		       size_t count)
{
	struct source *source = errors->blame.source;
	const struct step *step, *origin = &steps[count - 1];
	struct writer *out = errors->writer;
	char name[KFT_NAME_MAX], value[VALUES_MAX + 1];

	writer_printf(out, "%s from %s%s\n", error_of(origin), function_of(errors, origin, name),
		      outcomes[outcome].remark);
	for (step = steps; step <= origin; step++) {
		int depth = step - steps < INDENT_MAX ? (int)(step - steps) : INDENT_MAX;
		const char *error = error_of(step);

		if (!step->entry) {
			writer_printf(out, "%*s" GAP_MARK "\n", 2 + 2 * depth, "");
			continue;
		}
		*put_args_text(source, value, step->entry) = '\0';
		writer_printf(out, "%*s%s%s", 2 + 2 * depth, "", function_of(errors, step, name),
			      *value ? value : "()");
		*value = '\0';
		if (has_exit(step))
			*put_result_text(source, value, &step->link->exit.event) = '\0';
		else if (step->link)
			writer_printf(out, " (return not recorded)");
		if (error && !strstr(value, error))
			writer_printf(out, " = %s%s%s", error, *value ? " /* " : "", value);
		else if (*value)
			writer_printf(out, " = %s", value);
		writer_printf(out, "%s%s\n", error && *value && !strstr(value, error) ? " */" : "",
			      error && step->link->result.guessed ? " (guessed)" : "");
	}
}

static void print_json(struct errors *errors, enum outcome outcome, const struct step *steps,
		       size_t count)
{
	struct source *source = errors->blame.source;
	const struct step *step, *origin = &steps[count - 1];
	struct writer *out = errors->writer;
	char name[KFT_NAME_MAX];

	writer_json(out, ",\"origin\":", function_of(errors, origin, name));
	writer_json(out, ",\"error\":", error_of(origin));
	writer_json(out, ",\"outcome\":", outcomes[outcome].word);
	for (step = steps; step <= origin; step++) {
		writer_json(out, step == steps ? ",\"chain\":[{\"func\":" : "},{\"func\":",
			    function_of(errors, step, name));
		if (step->entry)
			writer_end(out, put_args_json(source, writer_begin(out), step->entry));
		if (has_exit(step))
			writer_end(out, put_result_json(source, writer_begin(out),
							&step->link->exit.event));
		if (error_of(step))
			writer_json(out, ",\"error\":", error_of(step));
		if (error_of(step) && step->link->result.guessed)
			writer_printf(out, ",\"guessed\":true");
	}
	writer_printf(out, "}]}\n");
}

static void collect(void *context, const char *data, size_t size)
{
	struct errors *errors = context;

	if (size)
		bytes_add(errors->text, data, size);
}

static struct step *list_steps(const struct call *caller, const struct link *chain, size_t *count)
{
	const struct call *call;
	struct step *steps;
	size_t above = 0;

	for (call = caller; call; call = call->parent)
		above++;
	*count = above;
	for (const struct link *link = chain; link; link = link->cause)
		++*count;
	steps = xcalloc(*count, sizeof(*steps));
	for (size_t i = above; chain; chain = chain->cause)
		steps[i++] = (struct step){ &chain->entry.event, chain };
	for (call = caller; call; call = call->parent)
		steps[--above].entry = call->is_gap_mark ? NULL : &call->entry.event;
	return steps;
}

static int by_key(const void *a, const void *b)
{
	const struct group *one = a, *other = b;

	return strcmp((const char *)one->key.data, (const char *)other->key.data);
}

static void free_group(void *item)
{
	struct group *group = item;

	bytes_free(&group->key);
	bytes_free(&group->text);
	free(group);
}

static void found(struct blame *blame, enum outcome outcome, const struct call *caller,
		  const struct link *chain)
{
	struct group *group = xcalloc(1, sizeof(*group)), **known;
	struct errors *errors = (struct errors *)blame;
	char name[KFT_NAME_MAX];
	struct step *steps;
	size_t count, i;

	steps = list_steps(caller, chain, &count);
	bytes_printf(&group->key, "%d", outcome);
	for (i = 0; i < count; i++)
		bytes_printf(&group->key, "\n%s %s", function_of(errors, &steps[i], name),
			     error_of(&steps[i]) ?: "");
	known = tsearch(group, &errors->by_key, by_key);
	if (!known) {
		complain("out of memory");
		exit(EXIT_FAILURE);
	}
	if (!(*known)->count++) {
		group->outcome = outcome;
		group->guessed = steps[count - 1].link->result.guessed;
		group->order = errors->nr_groups;
		errors->groups = grow(errors->groups, errors->nr_groups, sizeof(group));
		errors->groups[errors->nr_groups++] = group;
		errors->text = &group->text;
		(errors->options->json ? print_json : print_text)(errors, outcome, steps, count);
		writer_flush(errors->writer);
	} else {
		free_group(group);
	}
	free(steps);
}

static int by_weight(const void *a, const void *b)
{
	const struct group *one = *(struct group *const *)a, *other = *(struct group *const *)b;

	if (one->outcome != other->outcome)
		return one->outcome < other->outcome ? -1 : 1;
	if (one->count != other->count)
		return one->count > other->count ? -1 : 1;
	return one->order < other->order ? -1 : 1;
}

/* Returns how many errors it left out. */
static u64 print_groups(struct errors *errors, struct writer *out)
{
	bool only_handled, first = true;
	u64 hidden = 0;
	size_t i;

	if (!errors->nr_groups)
		return 0;
	qsort(errors->groups, errors->nr_groups, sizeof(*errors->groups), by_weight);
	only_handled = errors->groups[0]->outcome == OUTCOME_HANDLED;
	for (i = 0; i < errors->nr_groups; i++) {
		const struct group *group = errors->groups[i];
		unsigned long long count = group->count;

		if (group->outcome == OUTCOME_HANDLED && !errors->options->all &&
		    (!only_handled || group->guessed)) {
			hidden += count;
			continue;
		}
		if (errors->options->json)
			writer_printf(out, "{\"count\":%llu", count);
		else
			writer_printf(out, "%s%llu x ", first ? "" : "\n", count);
		first = false;
		writer_bytes(out, (const char *)group->text.data, group->text.size);
	}
	writer_flush(out);
	return hidden;
}

static int remark(const struct errors *errors, u64 hidden)
{
	const struct blame *blame = &errors->blame;

	if (blame->calls.gaps.count)
		complain("the recording lost events: counts may be low, and origins may lie deeper");
	if (blame->calls.forgotten)
		complain(FORGOTTEN_TEXT, blame->calls.forgotten);
	if (!blame->returns)
		return complain("the recording has no returns, so its errors cannot be seen"
				MORE "record with --graph, while the traced functions run");
	if (blame->unreturned)
		complain("calls whose entry or return was not recorded, and which are not judged: %llu",
			 (unsigned long long)blame->unreturned);
	if (blame->guesses)
		complain("results of functions without types are guessed from the register"
			 MORE "for types, build with -g, or give record or dump --debuginfo PATH");
	if (blame->conventions->unnamed_status)
		complain("for the names of NV_STATUS codes, give --codes the driver's nvstatuscodes.h");
	if (hidden)
		complain("handled errors, which --all shows: %llu", (unsigned long long)hidden);
	if (!errors->nr_groups)
		complain("no traced call returned an error");
	return 0;
}

int view_errors(struct source *source, struct errors_options *options, struct writer *out)
{
	struct errors errors = {
		.blame = { .source = source, .conventions = &options->conventions, .found = found },
		.options = options,
	};
	int status;

	errors.writer = writer_open_sink(collect, &errors);
	blame_run(&errors.blame);
	writer_close(errors.writer);
	status = remark(&errors, print_groups(&errors, out));
	tdestroy(errors.by_key, free_group);
	free(errors.groups);
	return status;
}
