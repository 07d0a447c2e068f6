/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Finds the slowest calls of one function, and a typical one. The calls beneath each are added up
 * by call path, so memory grows with the number of paths and not with the length of a call.
 */
#ifndef CALLS_SLOWEST_CALLS_H
#define CALLS_SLOWEST_CALLS_H

#include "calls/calls.h"
#include "calls/funcs.h"

/* The calls along one path. The times are of those that returned. A gap mark has only times. */
struct branch {
	const struct func *func;
	struct branch *parent, *children, *sibling;	/* in the order of their first calls */
	u64 calls, returned;
	u64 total_ns, self_ns;
	struct time_split total_split, self_split;	/* if the tree @is_split */
};

/* One call of the function, with all the calls beneath it. */
struct call_tree {
	struct branch root;
	struct kept_event entry, exit;
	bool spans_gap;
	bool is_split;		/* the call has a split, and so have all calls beneath it */
	unsigned int users;	/* a reference count: a call can be both slow and typical */
};

/* Starts zeroed but for the first three fields. */
struct slowest_calls {
	const struct func *func;
	u64 typical_ns;
	size_t wanted;
	struct call_tree **slowest;	/* the slowest first; of equals, the first to return */
	size_t count;
	struct call_tree *typical;	/* the nearest to @typical_ns; NULL if @count is 0 */
};

/* @selection chooses among the calls of the function. Everything beneath a chosen call counts. */
void slowest_calls_read(struct slowest_calls *found, struct funcs *funcs, struct source *source,
			struct selection *selection);

void slowest_calls_free(struct slowest_calls *found);

/* Returns the child of @parent for @func. Returns NULL if there is none, or if @parent is NULL. */
const struct branch *branch_child(const struct branch *parent, const struct func *func);

#endif /* CALLS_SLOWEST_CALLS_H */
