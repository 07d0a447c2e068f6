/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The slowest calls of one function and a typical one, each with all beneath it
 * added up by call path. Memory follows the paths, however long a call is.
 */
#ifndef CALLS_SLOWEST_CALLS_H
#define CALLS_SLOWEST_CALLS_H

#include "calls/paths.h"

/* The calls along one path. Times are of those that returned; a gap mark has only times. */
struct branch {
	const struct func *func;
	struct branch *parent, *children, *sibling;	/* in the order of their first calls */
	u64 calls, returned;
	u64 total_ns, self_ns;
};

struct call_tree {
	struct branch root;
	struct kept_event entry, exit;
	bool spans_gap;
	unsigned int users;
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

/* @filter chooses among the function's calls; all beneath a chosen one counts. */
void slowest_calls_read(struct slowest_calls *found, struct funcs *funcs, struct source *source,
		    const struct paths_filter *filter);

void slowest_calls_free(struct slowest_calls *found);

/* The child of @parent for @func, or NULL; so too if @parent is NULL. */
const struct branch *branch_child(const struct branch *parent, const struct func *func);

#endif /* CALLS_SLOWEST_CALLS_H */
