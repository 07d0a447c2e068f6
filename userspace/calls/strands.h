/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A strand is a part of a request that runs on one track: the call of its root, or the run of a
 * hand-off. Each has the critical path that led to where it is now. A run starts from the path of
 * the strand that queued it, and a strand that has waited for another of its own request goes on
 * from the path of that one.
 */
#ifndef CALLS_STRANDS_H
#define CALLS_STRANDS_H

#include "calls/calls.h"
#include "calls/critical_path.h"

/* Starts zeroed. */
struct strand {
	const struct func *func;	/* NULL until a run's function is known */
	struct context context;
	struct critical_path path;
	struct sched_mark mark;		/* its task's clocks at the end of @path */
	u64 begin_ns;
	u64 running_ns;			/* its own, up to the end of @path */
	u64 link_wait_ns;		/* for the run of a link, 1 + how long it waited */
	struct critical_path waker;	/* the path to its latest wake-up by its own request */
	u64 waker_end_ns;		/* the time of that wake-up, or its run's earlier end */
	bool has_woken;			/* it has woken another strand of its request */
};

/* Puts @strand on the track of @event, the current CALL or START. Its path must end there. */
void strand_begin(struct strand *strand, const struct calls *calls, const struct kft_event *event);

/* Extends the path of @strand, which has been on its CPU since it last got one, to its end. */
void strand_end(struct strand *strand, const struct calls *calls, u64 ns);

/* Replaces @path with that of @strand, as strand_end() would leave it at @ns. */
void strand_branch(const struct strand *strand, const struct calls *calls, u64 ns,
		   struct critical_path *path);

/*
 * Tells @strand of the @wake of its task. @waker is the strand of the same request that made it, or
 * NULL. @ended is the request's latest run to end, and may be zeroed.
 */
void strand_wake(struct strand *strand, const struct calls *calls, const struct kft_event *wake,
		 struct strand *waker, const struct strand *ended);

/* Tells @strand that its task, which left its CPU inside @where, has got one with @run. */
void strand_resume(struct strand *strand, const struct calls *calls, const struct kft_event *run,
		   const struct func *where, const struct strand *ended);

/* Frees the memory of @strand, and zeroes it. */
void strand_free(struct strand *strand);

#endif /* CALLS_STRANDS_H */
