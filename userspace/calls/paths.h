/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The calls of one or more recordings, added up by function, by caller and by
 * call path. Memory follows the number of distinct paths.
 *
 * A call that returned took its duration; of any other, only the time of the
 * calls beneath it is known. Self time is a duration less that of those calls.
 */
#ifndef CALLS_PATHS_H
#define CALLS_PATHS_H

#include "calls/calls.h"
#include "calls/funcs.h"

/*
 * In a graph, a path is the recorded calls that were open. For a flat entry it
 * is the stack, or without one the caller. One with no @calls_within is only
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
	bool recursive;		/* its calls may be inside others of the same function */
};

enum edge_kind {
	EDGE_CALL,		/* the return address lies in @from, @offset bytes in */
	EDGE_TAIL,		/* @from jumped to @to */
	EDGE_UNTRACED,		/* @from was open, and something unrecorded made the call */
};

/* One way in which calls of an edge were made. */
struct call_site {
	struct call_site *next;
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

/* Starts zeroed, but for @shallow. */
struct paths {
	bool shallow;		/* keep one path a function, for views of functions and edges */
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
	struct map by_step;
	struct map edges;
};

/* Which calls count. */
struct paths_filter {
	/* Sees every ENTRY, CALL, EXIT and gap, in order. NULL takes all. */
	bool (*wanted)(void *context, struct source *source, const struct kft_event *event);
	void *context;
	bool by_duration;	/* only those that took longer than @slower_ns */
	u64 slower_ns;
};

/* Adds all that is left of @source, which can then be closed. */
void paths_read(struct paths *paths, struct source *source, const struct paths_filter *filter);

/* The path after @path, parents first and siblings by label; NULL at the end. Start at the root. */
const struct path *path_next(const struct path *path);

void paths_free(struct paths *paths);

#endif /* CALLS_PATHS_H */
