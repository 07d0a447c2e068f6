/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Finds the requests that took longest, from the entry of the root to the end of the last work,
 * and the critical path of each. Only the requests in progress and the slowest are kept.
 */
#ifndef CALLS_SLOWEST_REQUESTS_H
#define CALLS_SLOWEST_REQUESTS_H

#include "calls/calls.h"
#include "calls/critical_path.h"

/* The sums over all ranked requests with one root function. */
struct root_sums {
	u64 requests;
	u64 ns[STEP_KINDS];
};

struct slow_request {
	u64 number;
	const struct func *func;	/* this and the next two are of its root */
	struct kept_event entry, exit;
	const struct root_sums *sums;
	struct critical_path path;
	u64 total_ns;			/* the steps of @path add up to this */
	u64 unfinished;			/* hand-offs whose end is not in the trace */
	u64 background;			/* late work and RCU callbacks, which do not count */
	u64 joined;			/* nor does others' pending work that it joined */
	bool rearms;			/* work that goes on repeating is counted only once */
};

/* Starts zeroed but for the first two fields. */
struct slowest_requests {
	const struct func *func;	/* the root of the requests to rank, or NULL for any */
	size_t wanted;
	struct slow_request **slowest;	/* the slowest first; of equals, the first to begin */
	size_t count;
	u64 ranked;			/* how many were compared */
	struct map sums;		/* by the index of the root function */
};

/* @selection chooses among the roots, and by the whole time. It hides none of a request's work. */
void slowest_requests_read(struct slowest_requests *found, struct funcs *funcs,
			   struct source *source, struct selection *selection);

void slowest_requests_free(struct slowest_requests *found);

#endif /* CALLS_SLOWEST_REQUESTS_H */
