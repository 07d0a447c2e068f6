/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The calls of one or more recordings, added up by function, by caller and by
 * call path. Memory follows the number of distinct paths.
 *
 * A call that returned took its duration; of any other, only the time of the
 * calls beneath it is known. Self time is a duration less that of those calls.
 *
 * Gap marks count as one function that is never called. The time that a call
 * spent in gaps is the self time of a gap mark beneath it.
 */
#ifndef CALLS_PATHS_H
#define CALLS_PATHS_H

#include "calls/calls.h"
#include "calls/funcs.h"

/*
 * In a graph, a path is the recorded calls that were open. For a flat entry it
 * is the stack, or without one the caller. One with nothing within is only
 * left over from calls that were not selected: show nothing of it.
 */
struct path {
	struct func *func;	/* NULL in the root */
	struct path *parent;
	struct path *children, *sibling;	/* by label, after paths_read() */
	u64 calls;
	u64 returned;
	u64 total_ns;
	u64 self_ns;
	u64 calls_within;	/* @calls and @self_ns of this path and all beneath it */
	u64 ns_within;
	u32 index;		/* in paths.all, where a parent comes before its children */
	u32 depth;		/* 0 in the root */
	u32 next_in_bucket;	/* 1 + an index, or 0 */
	bool recursive;		/* its calls may be inside others of the same function */
};

enum edge_kind {
	EDGE_CALL,		/* the return address lies in @from, @offset bytes in */
	EDGE_TAIL,		/* @from jumped to @to */
	EDGE_UNTRACED,		/* @from was open, and something unrecorded made the call */
	EDGE_GAP,		/* @from is the gap mark */
};

/* One way in which calls of an edge were made. */
struct call_site {
	struct call_site *next;	/* first, for free_list() */
	enum edge_kind kind;
	struct func *maker;	/* where the return address lies; @from for EDGE_CALL */
	u64 offset;		/* of the return address in @maker, or if @cold in its cold part */
	bool cold;
	u64 calls;
};

/* @from is the open recorded call, or without one the function that holds the return address. */
struct edge {
	struct func *from, *to;
	struct edge *next_caller;	/* the next with the same @to */
	struct edge *next_callee;	/* the next with the same @from */
	u64 calls;		/* over a function's callers, these add up to its calls */
	u64 total_ns;		/* and these to its total_ns */
	struct call_site *sites;
};

/* Starts zeroed, but for the first two fields. */
struct paths {
	bool shallow;		/* keep one path a function, for views of functions and edges */
	bool no_edges;		/* for views that show none */
	struct funcs funcs;
	struct path root;
	struct path **all;	/* without the root */
	size_t count;
	bool timed;		/* some selected call returned */
	bool partial;		/* a recording is cut off or damaged */
	bool hollow;		/* a selected call spent time in one that was not */
	u64 gaps, lost;		/* how many gaps, and the events known to be in them */
	u64 unreturned;		/* selected calls whose return was hooked but is not there */
	u64 orphans;		/* returns whose call is not there; they count nowhere */
	u64 unplaced;		/* selected calls that stand directly under a gap mark */
	u64 forgotten;		/* as in struct calls */
	u32 *buckets;		/* by parent and function: 1 + the index of a path, or 0 */
	size_t nr_buckets;
	struct map edges;
};

/* Which calls count. */
struct paths_filter {
	/* Sees every CALL, in order. @call is as for selection_has(). NULL takes all. */
	bool (*wanted)(void *context, struct source *source, const struct kft_event *event,
		       struct call *call);
	void *context;
	bool by_duration;	/* only those that took longer than @slower_ns */
	u64 slower_ns;
};

static inline bool paths_filter_wants(const struct paths_filter *filter, struct source *source,
				      const struct kft_event *event, struct call *call)
{
	return !filter->wanted || filter->wanted(filter->context, source, event, call);
}

/* Adds all that is left of @source, which can then be closed. */
void paths_read(struct paths *paths, struct source *source, const struct paths_filter *filter);

/* The path after @path, parents first and siblings by label; NULL at the end. Start at the root. */
const struct path *path_next(const struct path *path);

void paths_free(struct paths *paths);

#endif /* CALLS_PATHS_H */
