/* SPDX-License-Identifier: GPL-2.0 */
/* Counts and times within a marker range, by name or by function. */
#ifndef CALLS_RANGE_STATS_H
#define CALLS_RANGE_STATS_H

#include "calls/funcs.h"

/* What a range statistic is about: the name of a span or a kernel, or a function. */
struct range_item {
	const struct func *func;	/* NULL for a name */
	const char *name;		/* any bytes, not terminated */
	size_t name_size;
	u64 open;			/* how many calls of the function are running */
	u64 since_ns;			/* since when at least one has been running */
};

struct range_stat {
	const struct range_item *item;
	u64 count;
	u64 ns;
	u64 whole_ns;		/* of those in @count, with any part after the range */
	u64 until_ns;		/* for its user */
	bool timed;
};

struct range_stats {
	struct range_stat **all;	/* in order of appearance, until they are sorted */
	size_t count;
	struct map by_item;
	struct range_stat sum;		/* time in which several functions ran counts once */
};

/* Returns the one item for this name, from a tree that starts as NULL. */
const struct range_item *range_item_named(void **tree, const char *name, size_t size);
void range_items_free(void *tree);

/* Adds two times, but stops at 2^63 - 1 rather than wrap. */
u64 add_capped(u64 sum, u64 more);

void range_stat_add(struct range_stat *stat, u64 count, u64 ns, bool timed);

/* Returns the statistic of @item, and makes it if there is none. */
struct range_stat *range_stat_of(struct range_stats *stats, const struct range_item *item);

/* Counts a span or a kernel that takes @whole_ns, and adds @ns to the time. */
void range_stats_count(struct range_stats *stats, const struct range_item *item, u64 ns,
		       u64 whole_ns);

/* Puts the longest first. */
void range_stats_sort(struct range_stats *stats);

void range_stats_add(struct range_stats *sum, const struct range_stats *more);
void range_stats_free(struct range_stats *stats);

#endif /* CALLS_RANGE_STATS_H */
