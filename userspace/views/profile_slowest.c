// SPDX-License-Identifier: GPL-2.0
/* Each of the slowest calls of a function in one tree with a typical call. */
#include "base/array.h"
#include "calls/slowest_calls.h"
#include "views/event_format.h"
#include "views/profile.h"
#include "views/values.h"

#define CULPRITS_MAX	3
#define INDENT_MAX	200

/* A function's self time in each call, over all its paths. */
struct culprit {
	const struct func *func;
	u64 slow_ns, typical_ns;
};

struct comparison {
	struct writer *out;
	struct json json;
	struct source *source;
	const struct funcs *funcs;
	const struct specimen *slow, *typical;
	u64 extra_ns;
	struct culprit *culprits;
};

/* Either branch may be NULL. */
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
	return !branch ? 0 : is_timed(branch) ? branch->total_ns : NO_FIGURE;
}

static u64 self_of(const struct branch *branch)
{
	return !branch ? 0 : is_timed(branch) ? branch->self_ns : NO_FIGURE;
}

static u64 excess(u64 slow_ns, u64 typical_ns)
{
	return slow_ns != NO_FIGURE && slow_ns > typical_ns ? slow_ns - typical_ns : 0;
}

static void json_call(struct json *json, const char *key, struct source *source,
		      const struct specimen *specimen)
{
	const struct kft_event *entry = &specimen->entry.event;

	json_object(json, key);
	json_u64(json, "ts", entry->ns - source->origin.start_ns);
	json_u64(json, "cpu", entry->cpu);
	json_task(json, entry, entry->comm);
	json_figure(json, "duration_ns", specimen->root.total_ns);
	json_args(json, source, entry);
	json_result(json, source, &specimen->exit.event);
	json_bool(json, "incomplete", specimen->spans_gap);
	json_end_object(json);
}

static void json_branch(struct json *json, const char *key, const struct branch *branch)
{
	if (!branch) {
		json_null(json, key);
		return;
	}
	json_object(json, key);
	json_u64(json, "calls", branch->calls);
	json_figure(json, "total_ns", total_of(branch));
	json_figure(json, "self_ns", self_of(branch));
	json_end_object(json);
}

static void json_row(struct comparison *comparison, const struct branch *slow,
		     const struct branch *typical, unsigned int depth)
{
	struct json *json = &comparison->json;

	json_open_func(json, (slow ?: typical)->func);
	json_u64(json, "depth", depth);
	json_branch(json, "slow", slow);
	json_branch(json, "typical", typical);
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
		       const struct specimen *specimen)
{
	const struct kft_event *entry = &specimen->entry.event;
	struct source *source = comparison->source;
	struct writer *out = comparison->out;
	char time[NUMBER_MAX];

	writer_printf(out, "# %-8s %s", title, duration_text(specimen->root.total_ns, time));
	put_task_and_time(out, task_name(entry), entry->tid, entry->ns - source->origin.start_ns);
	writer_printf(out, "%s\n#          %s",
		      specimen->spans_gap ? "; events were lost during it" : "",
		      specimen->root.func->name);
	put_args(out, source, entry);
	put_result(out, " = ", source, &specimen->exit.event);
	put_char(out, '\n');
}

static void blame_row(struct comparison *comparison, const struct branch *slow,
		      const struct branch *typical, unsigned int depth)
{
	const struct func *func = (slow ?: typical)->func;
	struct culprit *culprit = &comparison->culprits[func->index];

	culprit->func = func;
	culprit->slow_ns += slow ? slow->self_ns : 0;
	culprit->typical_ns += typical ? typical->self_ns : 0;
}

static int by_excess(const void *one, const void *other)
{
	const struct culprit *a = one, *b = other;

	return descending(excess(a->slow_ns, a->typical_ns), excess(b->slow_ns, b->typical_ns));
}

/* A tenth of the difference between the two calls is worth pointing at. */
static bool stands_out(const struct comparison *comparison, u64 slow_ns, u64 typical_ns)
{
	return comparison->extra_ns &&
	       excess(slow_ns, typical_ns) > (comparison->extra_ns - 1) / 10;
}

static void write_culprits(struct comparison *comparison)
{
	size_t count = comparison->funcs->count, i;
	struct culprit *culprits = xcalloc(count, sizeof(*culprits));
	char text[NUMBER_MAX];

	comparison->culprits = culprits;
	walk_all(comparison, blame_row);
	qsort(culprits, count, sizeof(*culprits), by_excess);
	for (i = 0; comparison->extra_ns && i < count && i < CULPRITS_MAX; i++) {
		const struct culprit *culprit = &culprits[i];

		if (i && !stands_out(comparison, culprit->slow_ns, culprit->typical_ns))
			break;
		if (culprit->func)
			writer_printf(comparison->out, "# %-8s %s in %s itself\n", i ? "" : "extra:",
				      time_change_text(culprit->typical_ns, culprit->slow_ns, text),
				      culprit->func->label);
	}
	free(culprits);
}

static void write_side(struct writer *out, const struct branch *branch)
{
	char text[NUMBER_MAX];

	if (branch)
		writer_printf(out, "%8llu %10s ", branch->calls, duration_text(total_of(branch), text));
	else
		writer_printf(out, "%8s %10s ", "", "");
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
		      leads ? '>' : '|', 2 * (int)(MIN(depth, INDENT_MAX)), "",
		      (slow ?: typical)->func->label);
	if (stands_out(comparison, self_of(slow), self_of(typical)))
		writer_printf(out, "  <== %s here",
			      time_change_text(self_of(typical), self_of(slow), text));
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
	write_culprits(comparison);
	writer_printf(out, "#%7s %10s %8s %10s\n#%7s %10s %8s %10s %11s   FUNCTION\n", "SLOW", "SLOW",
		      "TYPICAL", "TYPICAL", "CALLS", "TOTAL", "CALLS", "TOTAL", "EXTRA");
	walk_all(comparison, write_row);
}

void view_slowest(struct paths *paths, struct source *again, struct func *func, size_t count,
		  struct profile_options *options, struct writer *out)
{
	struct selection *selection = &options->selection;
	const struct paths_filter filter = {
		.wanted = totals_selects, .context = selection,
		.by_duration = selection->by_duration, .slower_ns = selection->slower_ns,
	};
	struct specimens specimens = {
		.func = func, .typical_ns = histogram_percentile(&func->durations, 50),
		.wanted = count,
	};
	struct comparison comparison = {
		.out = out, .json.out = out, .source = again, .funcs = &paths->funcs,
	};
	size_t i;

	specimens_read(&specimens, &paths->funcs, again, &filter);
	selection_rewind(selection);
	comparison.typical = specimens.typical;
	for (i = 0; i < specimens.count; i++) {
		comparison.slow = specimens.slowest[i];
		(options->json ? write_json : write_text)(&comparison, i + 1);
	}
	specimens_free(&specimens);
}
