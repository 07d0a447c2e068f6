/* SPDX-License-Identifier: GPL-2.0 */
/* Which events a view shows. */
#ifndef CALLS_SELECTION_H
#define CALLS_SELECTION_H

#include "base/map.h"
#include "calls/calls.h"
#include "symbols/patterns.h"
#include "trace/source.h"

struct number_range {
	u64 first, last;
};

struct range_list {
	struct number_range *ranges;
	size_t count;
};

/* Zeroed, it selects everything. An event must pass each kind of test that is set. */
struct selection {
	bool narrowed;			/* some field below is set */
	struct pattern_list functions;
	struct pattern_list roots;
	struct range_list cpus;
	struct range_list tasks;	/* processes or threads; a task may match this or @comms */
	const char **comms;
	size_t nr_comms;
	u64 from_ns, to_ns;		/* since the start; @to_ns counts if @has_end */
	bool has_end;
	u64 slower_ns;			/* counts if @by_duration */
	bool by_duration;

	struct map matches;		/* by symbol */
	u64 unplaced;			/* calls that @roots left out for want of their callers */
};

bool selection_test(struct selection *selection, struct source *source,
		    const struct kft_event *event, struct call *call);

/*
 * Judges all but the duration. To follow subtrees it must see every CALL, in
 * order, and @call is then that call. For an EXIT, @call is the one that it ends
 * or else its parent; otherwise it is NULL. A gap is judged by its time alone,
 * since it could have held anything.
 */
static inline bool selection_has(struct selection *selection, struct source *source,
				 const struct kft_event *event, struct call *call)
{
	return !selection->narrowed || selection_test(selection, source, event, call);
}

static inline bool selection_has_duration(const struct selection *selection, u64 ns)
{
	return !selection->by_duration || ns > selection->slower_ns;
}

/* Warns of each pattern that no function of the recording matches. */
void selection_check(const struct selection *selection, const struct source *source);

/* Says how many calls may have been beneath a root, but had to be left out. */
void selection_warn(const struct selection *selection);

/* Forgets what it has learnt of a source, so that it can judge another. */
void selection_rewind(struct selection *selection);

void selection_free(struct selection *selection);

#endif /* CALLS_SELECTION_H */
