// SPDX-License-Identifier: GPL-2.0
#include "base/array.h"
#include "calls/range_stats.h"

/* Sums stop here, since a span can claim any time. */
#define SUM_MAX		(~0ULL >> 1)

u64 add_capped(u64 sum, u64 more)
{
	return more > SUM_MAX - sum ? SUM_MAX : sum + more;
}

void range_stat_add(struct range_stat *stat, u64 count, u64 ns, bool timed)
{
	stat->count += count;
	stat->ns = add_capped(stat->ns, ns);
	stat->timed |= timed;
}

struct range_stat *range_stat_of(struct range_stats *stats, const struct range_item *item)
{
	struct range_stat *stat = map_get(&stats->by_item, (size_t)item);

	if (!stat) {
		stat = xcalloc(1, sizeof(*stat));
		stat->item = item;
		array_add(stats->all, stats->count, stat);
		map_put(&stats->by_item, (size_t)item, stat);
	}
	return stat;
}

void range_stats_add(struct range_stats *sum, const struct range_stats *more)
{
	size_t i;

	for (i = 0; i < more->count; i++) {
		const struct range_stat *stat = more->all[i];

		range_stat_add(range_stat_of(sum, stat->item), stat->count, stat->ns, stat->timed);
	}
	range_stat_add(&sum->sum, more->sum.count, more->sum.ns, more->sum.timed);
}

void range_stats_free(struct range_stats *stats)
{
	map_clear(&stats->by_item, free);
	free(stats->all);
}
