/* SPDX-License-Identifier: GPL-2.0 */
/* Which events a view shows. */
#ifndef VIEWS_SELECTION_H
#define VIEWS_SELECTION_H

#include "base/map.h"
#include "calls/frames.h"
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

	struct map verdicts;		/* by symbol */
	struct map subtrees;		/* by track */
};

bool selection_test(struct selection *selection, struct source *source,
		    const struct kft_event *event);

/*
 * Judges all but the duration. To follow subtrees it must see every CALL, in
 * order. A gap is judged by its time alone, since it could have held anything.
 */
static inline bool selection_has(struct selection *selection, struct source *source,
				 const struct kft_event *event)
{
	return !selection->narrowed || selection_test(selection, source, event);
}

static inline bool selection_has_duration(const struct selection *selection, u64 ns)
{
	return !selection->by_duration || ns > selection->slower_ns;
}

/* For views of single events, where only an EXIT has a duration. */
const struct kft_event *selection_next(struct selection *selection, struct source *source,
				       struct frames *frames);

/* Warns of each pattern that no function of the recording matches. */
void selection_check(const struct selection *selection, const struct source *source);

/* Forgets what it has learnt of a source, so that it can judge another. */
void selection_rewind(struct selection *selection);

void selection_free(struct selection *selection);

#endif /* VIEWS_SELECTION_H */
