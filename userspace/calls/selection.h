/* SPDX-License-Identifier: GPL-2.0 */
/* The selection says which events a view shows. It holds the values of -l, -g, -P and the like. */
#ifndef CALLS_SELECTION_H
#define CALLS_SELECTION_H

#include "base/array.h"
#include "calls/period.h"
#include "calls/pruning.h"

struct number_range {
	u64 first, last;
};

struct range_list {
	struct number_range *ranges;
	size_t count;
};

/* A zeroed selection selects everything. An event must pass each kind of test that is set. */
struct selection {
	bool narrowed;			/* some field below is set */
	struct pattern_list functions;
	struct pattern_list roots;
	struct range_list cpus;
	struct range_list tasks;	/* processes or threads; a task may match this or @comms */
	struct strings comms;
	struct range_list requests;
	struct period period;
	u64 slower_ns;			/* counts if @by_duration */
	bool by_duration;
	struct pruning *pruning;	/* NULL without -n, --if and --max-graph-depth */

	u64 from_ns, to_ns;		/* @period by the source's clock; see selection_check() */
	bool has_end;			/* @to_ns counts */
	size_t sources, missed;		/* how many were checked, and lay outside @period */
	struct map matches;		/* a cache of pattern matches, by symbol */
	bool request_found;		/* one of @requests has had an event */
	u64 unplaced;			/* calls left out since their callers are unknown */
};

/*
 * What is true of a call or of any of its callers. A call inherits this from its parent, and the
 * run of a hand-off from the call that queued it.
 */
struct ancestry {
	u64 request;			/* its number */
	bool has_task;			/* a selected task has handed this work off */
	bool has_root;			/* it matches the selection's @roots */
	bool has_gap_mark;
	bool refused;			/* it is beneath a root that -n or --if has refused */
	bool pruned;			/* see CALL_PRUNED; this one is not inherited */
};

/* Makes @ancestry that of an outermost call of the run with @of_run. */
static inline void ancestry_merge(struct ancestry *ancestry, const struct ancestry *of_run)
{
	ancestry->request = of_run->request;
	ancestry->has_task = of_run->has_task;
	ancestry->has_root |= of_run->has_root;
	ancestry->refused = of_run->refused;
}

bool selection_test(struct selection *selection, struct source *source,
		    const struct kft_event *event, struct ancestry *ancestry);

/*
 * Returns whether @event passes every test but that of its duration. A NULL @selection selects
 * everything. For a CALL, @ancestry is that call's, and is updated. For an EXIT it is that of the
 * call that ends, or else of its parent. For another event it may be NULL. A gap is tested by
 * its time alone, since it could have held any event.
 */
static inline bool selection_has(struct selection *selection, struct source *source,
				 const struct kft_event *event, struct ancestry *ancestry)
{
	return !selection || !selection->narrowed ||
	       selection_test(selection, source, event, ancestry);
}

/*
 * The same for a step of a hand-off, which was queued by a call of @queuer_func. It passes -l with
 * that function or its callback. selection_has_queue() also notes in @ancestry whether the task is
 * selected, so that the work stays selected wherever it runs.
 */
bool selection_has_step(struct selection *selection, struct source *source,
			const struct kft_event *step, struct ancestry *ancestry, u64 queuer_func);
bool selection_has_queue(struct selection *selection, struct source *source,
			 const struct kft_event *step, struct ancestry *ancestry, u64 queuer_func);

static inline bool selection_has_duration(const struct selection *selection, u64 ns)
{
	return !selection->by_duration || ns > selection->slower_ns;
}

/*
 * Must come before the first event of each source. It places the period in the source, and warns if
 * that lies outside it, of each pattern that no function of the source matches, and of a condition
 * that cannot fit.
 */
void selection_check(struct selection *selection, struct source *source);

/* Whether a condition has lacked its values. This can also become true in selection_finish(). */
bool selection_lacks_values(const struct selection *selection);

/* Whether that is so, or the period lay outside every source so far. It makes a command fail. */
static inline bool selection_missed(const struct selection *selection)
{
	return (selection->missed && selection->missed == selection->sources) ||
	       selection_lacks_values(selection);
}

/* Warns of calls that may be under a root but were left out, and then does selection_rewind(). */
void selection_finish(struct selection *selection);

/* Forgets what was cached for one source, so that the selection can be used on another. */
void selection_rewind(struct selection *selection);

void selection_free(struct selection *selection);

#endif /* CALLS_SELECTION_H */
