/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Adds up the calls of one or more recordings by function, by caller and by call path. Its memory
 * grows only with the number of distinct paths.
 *
 * The time of a call that returned is its duration. For any other call, only the time of the calls
 * beneath it is known. Self time is a call's duration less the time of its callees. The age of a
 * call that is still open is kept apart from both.
 *
 * All gap marks count as one function that is never called. The time that a call spent in gaps
 * becomes the self time of a gap mark beneath it.
 */
#ifndef CALLS_PATHS_H
#define CALLS_PATHS_H

#include "calls/calls.h"
#include "calls/groups.h"

/*
 * A path is the chain of recorded calls that were open. For a flat entry it is the stack, or the
 * caller if there is no stack. A path with nothing within it is left over from calls that were not
 * selected, and must not be shown.
 */
struct path {
	struct func *func;	/* NULL in the root */
	struct path *parent;
	struct path *children, *sibling;	/* sorted by label after paths_read() */
	u64 calls;
	u64 returned;
	u64 total_ns;
	u64 self_ns;
	u64 calls_within;	/* @calls and @self_ns of this path and all beneath it */
	u64 ns_within;
	u32 index;		/* in paths.all, where a parent comes before its children */
	u32 depth;		/* 0 in the root */
	u32 next_in_bucket;	/* 1 + the index of the next path in its bucket, or 0 */
	bool recursive;		/* its calls may be inside others of the same function */
};

enum edge_kind {
	EDGE_CALL,		/* the return address lies in @from, @offset bytes in */
	EDGE_TAIL,		/* @from jumped to @to */
	EDGE_UNTRACED,		/* @from was open, and something unrecorded made the call */
	EDGE_GAP,		/* @from is the gap mark */
};

/* One place from which the calls of an edge were made. */
struct call_site {
	struct call_site *next;	/* first, for free_list() */
	enum edge_kind kind;
	struct func *maker;	/* where the return address lies; @from for EDGE_CALL */
	u64 offset;		/* of the return address in @maker, or if @cold in its cold part */
	bool cold;
	u64 calls;
};

/* A caller and a callee. @from is the open recorded call, or else holds the return address. */
struct edge {
	struct func *from, *to;
	struct edge *next_caller;	/* the next with the same @to */
	struct edge *next_callee;	/* the next with the same @from */
	u64 calls;		/* over a function's callers, these add up to its calls */
	u64 total_ns;		/* likewise, these add up to its total_ns */
	struct call_site *sites;
};

/* The calls that were still open when recording stopped. */
struct open_totals {
	u64 calls;
	u64 ns;			/* the ages of those that are inside no other */
	struct {
		const struct func *func;
		const struct func *innermost;	/* of the open calls beneath it, or NULL */
		u64 age_ns;
		u64 elapsed_ns;		/* when it began */
		u32 tid, pid;
		char comm[KFT_COMM_LEN];
	} longest;
};

/* Starts zeroed, but for the first four fields. */
struct paths {
	bool shallow;		/* keep one path a function, for views of functions and edges */
	bool no_edges;		/* for views that show none */
	const struct time_name *only;	/* if set, all times count only this kind of time */
	struct grouping *grouping;	/* if set, it divides each function's calls */
	struct funcs funcs;
	struct path root;
	struct path **all;	/* without the root */
	size_t count;
	u64 returned;		/* how many selected calls returned */
	bool timed;		/* views show times; paths_read() sets it if any call returned */
	bool sched;		/* a recording was made with --sched */
	struct open_totals open;
	struct losses losses;
	u32 *buckets;		/* by parent and function: 1 + the index of a path, or 0 */
	size_t nr_buckets;
	struct map edges;
};

/* Adds the selected calls in the rest of @source, which can be closed afterwards. */
void paths_read(struct paths *paths, struct source *source, struct selection *selection);

/* Returns the path after @path, depth first, or NULL at the end. Start at the root. */
const struct path *path_next(const struct path *path);

void paths_free(struct paths *paths);

#endif /* CALLS_PATHS_H */
