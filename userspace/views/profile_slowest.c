// SPDX-License-Identifier: GPL-2.0
/* The view of "profile --slowest", which prints each slow call in one tree with a typical call. */
#include "base/array.h"
#include "calls/slowest_calls.h"
#include "views/event_format.h"
#include "views/profile.h"
#include "views/values.h"

#define EXCESSES_SHOWN	3
#define INDENT_MAX	200

/* A function's self time in each call, over all its paths. It can be one kind of that time. */
struct self_time {
	const struct func *func;
	const char *kind;		/* a phrase for the kind, or NULL */
	u64 slow_ns, typical_ns;
};

struct comparison {
	struct writer *out;
	struct json json;
	struct source *source;
	const struct funcs *funcs;
	const struct call_tree *slow, *typical;
	u64 extra_ns;
	struct self_time *self_times;
};

/* Visits one path of both trees. A branch is NULL if its call never took that path. */
typedef void visit_fn(struct comparison *comparison, const struct branch *slow,
		      const struct branch *typical, unsigned int depth);

static void walk(struct comparison *comparison, const struct branch *slow,
		 const struct branch *typical, unsigned int depth, visit_fn *visit)
{
	const struct branch *child;

	visit(comparison, slow, typical, depth);
	for (child = slow ? slow->children : NULL; child; child = child->sibling)
		walk(comparison, child, branch_child(typical, child->func), depth + 1, visit);
	for (child = typical ? typical->children : NULL; child; child = child->sibling) {
		if (!branch_child(slow, child->func))
			walk(comparison, NULL, child, depth + 1, visit);
	}
}

static void walk_all(struct comparison *comparison, visit_fn *visit)
{
	walk(comparison, &comparison->slow->root, &comparison->typical->root, 0, visit);
}

static bool is_timed(const struct branch *branch)
{
	return branch->returned || branch->func->is_gap_mark;
}

static u64 total_of(const struct branch *branch)
{
	return !branch ? 0 : is_timed(branch) ? branch->total_ns : NO_TIME;
}

static u64 self_of(const struct branch *branch)
{
	return !branch ? 0 : is_timed(branch) ? branch->self_ns : NO_TIME;
}

static u64 excess(u64 slow_ns, u64 typical_ns)
{
	return slow_ns != NO_TIME && slow_ns > typical_ns ? slow_ns - typical_ns : 0;
}

static bool both_are_split(const struct comparison *comparison)
{
	return comparison->slow->is_split && comparison->typical->is_split;
}

static u64 self_part(const struct branch *branch, enum time_kind kind)
{
	return branch ? branch->self_split.ns[kind] : 0;
}

static void json_call(struct json *json, const char *key, struct source *source,
		      const struct call_tree *tree)
{
	const struct kft_event *entry = &tree->entry.event;

	json_object(json, key);
	json_u64(json, "ts", entry->ns - source->info.start_ns);
	json_u64(json, "cpu", entry->cpu);
	json_task(json, entry, entry->comm);
	json_time(json, "duration_ns", tree->root.total_ns);
	if (source->info.sched)
		json_time_split(json, "time", tree->is_split ? &tree->root.total_split : NULL);
	json_args(json, source, entry);
	json_result(json, source, &tree->exit.event);
	json_bool(json, "incomplete", tree->spans_gap);
	json_end_object(json);
}

static void json_branch(struct comparison *comparison, const char *key,
			const struct call_tree *tree, const struct branch *branch)
{
	struct json *json = &comparison->json;

	if (!branch) {
		json_null(json, key);
		return;
	}
	json_object(json, key);
	json_u64(json, "calls", branch->calls);
	json_time(json, "total_ns", total_of(branch));
	json_time(json, "self_ns", self_of(branch));
	if (comparison->source->info.sched) {
		bool known = tree->is_split && branch->returned;

		json_time_split(json, "time", known ? &branch->total_split : NULL);
		json_time_split(json, "self_time", known ? &branch->self_split : NULL);
	}
	json_end_object(json);
}

static void json_row(struct comparison *comparison, const struct branch *slow,
		     const struct branch *typical, unsigned int depth)
{
	struct json *json = &comparison->json;

	json_open_func(json, (slow ?: typical)->func);
	json_u64(json, "depth", depth);
	json_branch(comparison, "slow", comparison->slow, slow);
	json_branch(comparison, "typical", comparison->typical, typical);
	json_end_object(json);
}

static void write_json(struct comparison *comparison, size_t rank)
{
	struct json *json = &comparison->json;

	json_open_func(json, comparison->slow->root.func);
	json_u64(json, "rank", rank);
	json_call(json, "slow", comparison->source, comparison->slow);
	json_call(json, "typical", comparison->source, comparison->typical);
	json_array(json, "tree");
	walk_all(comparison, json_row);
	json_end_array(json);
	json_end_line(json);
}

static void write_call(const struct comparison *comparison, const char *title,
		       const struct call_tree *tree)
{
	const struct kft_event *entry = &tree->entry.event;
	struct source *source = comparison->source;
	struct writer *out = comparison->out;
	char time[NUMBER_MAX];

	writer_printf(out, "# %-8s %s", title, duration_text(tree->root.total_ns, time));
	put_task_and_time(out, task_name(entry), entry->tid, entry->ns - source->info.start_ns);
	writer_printf(out, "%s\n#          %s",
		      tree->spans_gap ? "; events were lost during it" : "",
		      tree->root.func->name);
	put_args(out, source, entry);
	put_result(out, " = ", source, &tree->exit.event);
	put_char(out, '\n');
	for (int kind = 0; tree->is_split && kind < TIME_KINDS; kind++)
		writer_printf(out, "%s%s %s%s", kind ? ", " : "#          ",
			      duration_text(tree->root.total_split.ns[kind], time),
			      time_names[kind].phrase, kind == TIME_KINDS - 1 ? "\n" : "");
}

static void add_self_time(struct comparison *comparison, const struct branch *slow,
			  const struct branch *typical, unsigned int depth)
{
	const struct func *func = (slow ?: typical)->func;
	struct self_time *self = &comparison->self_times[func->index * TIME_KINDS];

	if (!both_are_split(comparison) || func->is_gap_mark) {
		self->func = func;
		self->slow_ns += slow ? slow->self_ns : 0;
		self->typical_ns += typical ? typical->self_ns : 0;
		return;
	}
	for (int kind = 0; kind < TIME_KINDS; kind++, self++) {
		self->func = func;
		self->kind = time_names[kind].phrase;
		self->slow_ns += self_part(slow, kind);
		self->typical_ns += self_part(typical, kind);
	}
}

static int by_excess(const void *one, const void *other)
{
	const struct self_time *a = one, *b = other;

	return descending(excess(a->slow_ns, a->typical_ns), excess(b->slow_ns, b->typical_ns));
}

/* An excess stands out if it is at least a tenth of the difference between the two calls. */
static bool stands_out(const struct comparison *comparison, u64 slow_ns, u64 typical_ns)
{
	return comparison->extra_ns &&
	       excess(slow_ns, typical_ns) > (comparison->extra_ns - 1) / 10;
}

static void write_excesses(struct comparison *comparison)
{
	size_t count = comparison->funcs->count * TIME_KINDS, i;
	struct self_time *self_times __free(free) = xcalloc(count, sizeof(*self_times));
	char text[NUMBER_MAX];

	comparison->self_times = self_times;
	walk_all(comparison, add_self_time);
	qsort(self_times, count, sizeof(*self_times), by_excess);
	for (i = 0; comparison->extra_ns && i < count && i < EXCESSES_SHOWN; i++) {
		const struct self_time *self = &self_times[i];

		if (i && !stands_out(comparison, self->slow_ns, self->typical_ns))
			break;
		if (!self->func)
			continue;
		writer_printf(comparison->out, "# %-8s %s in %s itself%s%s\n", i ? "" : "extra:",
			      time_change_text(self->typical_ns, self->slow_ns, text),
			      self->func->label, self->kind ? ", " : "", self->kind ?: "");
	}
}

static void write_side(struct writer *out, const struct branch *branch)
{
	char text[NUMBER_MAX];

	if (branch)
		writer_printf(out, "%8llu %10s ", branch->calls, duration_text(total_of(branch), text));
	else
		writer_printf(out, "%8s %10s ", "", "");
}

/* Says where a path's self time has grown, and names the kind that is most of the growth. */
static void write_growth(struct comparison *comparison, const struct branch *slow,
			 const struct branch *typical)
{
	u64 growth_ns = excess(self_of(slow), self_of(typical));
	char text[NUMBER_MAX];

	writer_printf(comparison->out, "  <== %s here",
		      time_change_text(self_of(typical), self_of(slow), text));
	for (int kind = 0; both_are_split(comparison) && kind < TIME_KINDS; kind++) {
		u64 ns = excess(self_part(slow, kind), self_part(typical, kind));

		if (ns > growth_ns / 2)
			writer_printf(comparison->out, ", +%s %s", duration_text(ns, text),
				      time_names[kind].phrase);
	}
}

static void write_row(struct comparison *comparison, const struct branch *slow,
		      const struct branch *typical, unsigned int depth)
{
	bool leads = stands_out(comparison, total_of(slow), total_of(typical));
	struct writer *out = comparison->out;
	char text[NUMBER_MAX];

	write_side(out, slow);
	write_side(out, typical);
	writer_printf(out, "%11s %c %*s%s", time_change_text(total_of(typical), total_of(slow), text),
		      leads ? '>' : '|', 2 * (int)MIN(depth, INDENT_MAX), "",
		      (slow ?: typical)->func->label);
	if (stands_out(comparison, self_of(slow), self_of(typical)))
		write_growth(comparison, slow, typical);
	writer_printf(out, "\n");
}

static void write_text(struct comparison *comparison, size_t rank)
{
	const struct branch *slow = &comparison->slow->root, *typical = &comparison->typical->root;
	struct writer *out = comparison->out;

	comparison->extra_ns = excess(slow->total_ns, typical->total_ns);
	writer_printf(out, "%s# %s: slowest call %zu of %llu", rank > 1 ? "\n" : "",
		      slow->func->label, rank, slow->func->durations.count);
	if (slow == typical)
		writer_printf(out, ", which is the typical one");
	else if (typical->total_ns)
		writer_printf(out, ", %.1f times as long as the typical one",
			      (double)slow->total_ns / (double)typical->total_ns);
	writer_printf(out, "\n");
	write_call(comparison, "slow:", comparison->slow);
	write_call(comparison, "typical:", comparison->typical);
	write_excesses(comparison);
	writer_printf(out, "#%7s %10s %8s %10s\n#%7s %10s %8s %10s %11s   FUNCTION\n", "SLOW", "SLOW",
		      "TYPICAL", "TYPICAL", "CALLS", "TOTAL", "CALLS", "TOTAL", "EXTRA");
	walk_all(comparison, write_row);
}

void view_slowest(struct paths *paths, struct source *again, struct func *func, size_t count,
		  struct profile_options *options, struct writer *out)
{
	struct slowest_calls found = {
		.func = func, .typical_ns = histogram_percentile(&func->durations, 50),
		.wanted = count,
	};
	struct comparison comparison = {
		.out = out, .json.out = out, .source = again, .funcs = &paths->funcs,
	};
	size_t i;

	slowest_calls_read(&found, &paths->funcs, again, &options->selection);
	comparison.typical = found.typical;
	for (i = 0; i < found.count; i++) {
		comparison.slow = found.slowest[i];
		(options->json ? write_json : write_text)(&comparison, i + 1);
	}
	slowest_calls_free(&found);
}
