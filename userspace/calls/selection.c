// SPDX-License-Identifier: GPL-2.0
#include "base/memory.h"
#include "base/message.h"
#include "calls/selection.h"
#include "trace/event.h"

struct func_match {
	bool function, root;
};

static bool in_ranges(const struct range_list *list, u64 number)
{
	size_t i;

	for (i = 0; i < list->count; i++) {
		if (number >= list->ranges[i].first && number <= list->ranges[i].last)
			return true;
	}
	return false;
}

static struct func_match match_func(struct selection *selection, struct source *source,
				    const struct kft_event *event)
{
	const struct symbol *symbol = source_func(source, event);
	struct func_match *match = map_get(&selection->matches, (size_t)symbol);

	if (!match) {
		const char *name = symbol ? symbol->name : "";
		const char *image = symbol ? symbol->image->name : "";

		match = xcalloc(1, sizeof(*match));
		match->function = patterns_match(&selection->functions, name, image);
		match->root = patterns_match(&selection->roots, name, image);
		map_put(&selection->matches, (size_t)symbol, match);
	}
	return *match;
}

static bool in_subtree(struct selection *selection, struct source *source,
		       const struct kft_event *event, struct ancestry *ancestry)
{
	bool has_root = (ancestry && ancestry->has_root) ||
			match_func(selection, source, event).root;

	if (ancestry && event->type == KFT_REC_CALL) {
		ancestry->has_root = has_root;
		selection->unplaced += !has_root && ancestry->has_gap_mark;
	}
	return has_root;
}

static bool has_task(const struct selection *selection, const struct kft_event *event)
{
	size_t i;

	for (i = 0; i < selection->comms.count; i++) {
		if (glob_match(selection->comms.all[i], event->comm))
			return true;
	}
	return (!selection->comms.count && !selection->tasks.count) ||
	       in_ranges(&selection->tasks, event->pid) || in_ranges(&selection->tasks, event->tid);
}

static bool has_time(const struct selection *selection, u64 first_ns, u64 last_ns)
{
	return last_ns >= selection->from_ns &&
	       (!selection->has_end || first_ns <= selection->to_ns);
}

/* Applies the flags that calls/pruning.h has given to calls. */
static bool is_pruned(const struct kft_event *event, struct ancestry *ancestry)
{
	if (event->type == KFT_REC_ENTRY && event->call & CALL_PRUNED)
		return true;
	if (event->type == KFT_REC_CALL) {
		ancestry->pruned = event->call & CALL_PRUNED;
		if (event->call & (CALL_REFUSED_ROOT | CALL_ADMITTED_ROOT))
			ancestry->refused = event->call & CALL_REFUSED_ROOT;
	}
	return ancestry->refused || (ancestry->pruned && event_nests(event));
}

bool selection_test(struct selection *selection, struct source *source,
		    const struct kft_event *event, struct ancestry *ancestry)
{
	bool pruned = selection->pruning && ancestry && is_pruned(event, ancestry);
	/* A profile has one event for a whole call or kernel, and any part of that counts. */
	u64 last_ns = event->ns + (event_is_imported(event) ? event->duration_ns : 0);

	if (event->type == KFT_REC_LOST)
		return has_time(selection, event->ns, event->until_ns);
	if (selection->requests.count) {
		if (!ancestry || !in_ranges(&selection->requests, ancestry->request))
			return false;
		selection->request_found = true;
	}
	if (selection->roots.count && !in_subtree(selection, source, event, ancestry))
		return false;
	if (pruned)
		return false;
	if (selection->functions.count && !match_func(selection, source, event).function)
		return false;
	return (!selection->cpus.count || in_ranges(&selection->cpus, event->cpu)) &&
	       has_time(selection, event->ns, last_ns) &&
	       ((ancestry && ancestry->has_task) || has_task(selection, event));
}

bool selection_has_step(struct selection *selection, struct source *source,
			const struct kft_event *step, struct ancestry *ancestry, u64 queuer_func)
{
	struct kft_event of_queuer = *step;

	of_queuer.func = queuer_func;
	return selection_has(selection, source, step, ancestry) ||
	       (queuer_func && selection_has(selection, source, &of_queuer, ancestry));
}

bool selection_has_queue(struct selection *selection, struct source *source,
			 const struct kft_event *step, struct ancestry *ancestry, u64 queuer_func)
{
	if (selection)
		ancestry->has_task |= has_task(selection, step);
	return selection_has_step(selection, source, step, ancestry, queuer_func);
}

static bool is_known(const struct symbols *symbols, const struct kft_pattern *pattern)
{
	size_t i, j;

	for (i = 0; i < symbols->nr_images; i++) {
		const struct image *image = symbols->images[i];

		for (j = 0; j < image->nr_symbols; j++) {
			if (pattern_matches(pattern, image->symbols[j].name, image->name))
				return true;
		}
	}
	return false;
}

static void check_patterns(const struct pattern_list *list, const struct symbols *symbols)
{
	size_t i;

	for (i = 0; i < list->count; i++) {
		const struct kft_pattern *pattern = &list->patterns[i];

		if (!pattern->remove && !is_known(symbols, pattern))
			complain("no function in the trace matches '%s%s%s'", pattern->name,
				 *pattern->module ? ":mod:" : "", pattern->module);
	}
}

static void place_period(struct selection *selection, const struct source *source)
{
	const struct period *period = &selection->period;

	if (!period->from.kind && !period->to.kind)
		return;
	selection->sources++;
	if (period_resolve(period, source, &selection->from_ns, &selection->to_ns))
		selection->missed++;
	if (selection->from_ns <= source->info.start_ns)
		selection->from_ns = 0;
	selection->has_end = period->to.kind;
}

static void check_pruning(struct pruning *pruning, struct source *source)
{
	check_patterns(&pruning->notrace, source->symbols);
	conditions_check(&pruning->conditions, source);
	if (pruning->max_depth && !source->info.graph)
		complain("--max-graph-depth limits a graph; record with --graph or -g to have one");
}

void selection_check(struct selection *selection, struct source *source)
{
	if (selection->pruning)
		check_pruning(selection->pruning, source);
	place_period(selection, source);
	check_patterns(&selection->functions, source->symbols);
	check_patterns(&selection->roots, source->symbols);
	if (selection->by_duration && !source->info.graph && !source->imports)
		complain("--slower-than needs durations; record with --graph or -g to have them");
	if (selection->requests.count && !source->info.graph)
		complain("--request needs a call graph; record with --follow to have requests");
}

bool selection_lacks_values(const struct selection *selection)
{
	const struct conditions *conditions = selection->pruning ? &selection->pruning->conditions :
								   NULL;

	return conditions && (conditions->failed ||
			      (conditions->unfit && conditions->unfit == conditions->sources));
}

static void finish_pruning(const struct selection *selection, struct pruning *pruning)
{
	conditions_finish(&pruning->conditions);
	if (pruning->dropped_root)
		complain_once("-n matches a root, which takes its callees with it" MORE
			      "to begin at one of those, give -g CALLEE");
	if (pruning->no_root && pruning->kept_others && !selection->roots.count &&
	    !selection->functions.count && !pruning->only_marks && !pruning->conditions.failed)
		complain_once("--if leaves out only calls of %s itself; their callees and all other calls stay"
			      MORE "to see just the calls that pass, add -g '%s', or -l without their callees",
			      pruning->no_root, pruning->no_root);
}

void selection_finish(struct selection *selection)
{
	if (selection->pruning)
		finish_pruning(selection, selection->pruning);
	if (selection->requests.count && !selection->request_found)
		complain("the trace has no request with such a number");
	if (selection->unplaced)
		complain("calls that -g leaves out, since their callers were not recorded: %llu",
			 selection->unplaced);
	selection_rewind(selection);
}

void selection_rewind(struct selection *selection)
{
	map_clear(&selection->matches, free);
	selection->unplaced = 0;
}

void selection_free(struct selection *selection)
{
	patterns_free(&selection->functions);
	patterns_free(&selection->roots);
	free(selection->cpus.ranges);
	free(selection->tasks.ranges);
	free(selection->requests.ranges);
	free(selection->comms.all);
	pruning_free(selection->pruning);
	selection_rewind(selection);
}
