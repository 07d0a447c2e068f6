// SPDX-License-Identifier: GPL-2.0
#include <search.h>

#include "base/array.h"
#include "calls/range_stats.h"

/* Sums stop here, since a span can claim any time. */
#define SUM_MAX		(~0ULL >> 1)

static int by_name(const void *one, const void *other)
{
	const struct range_item *a = one, *b = other;

	return ascending(a->name_size, b->name_size) ?: memcmp(a->name, b->name, a->name_size);
}

const struct range_item *range_item_named(void **tree, const char *name, size_t size)
{
	struct range_item wanted = { .name = name, .name_size = size }, *item;
	struct range_item **known = tfind(&wanted, tree, by_name);

	if (known)
		return *known;
	item = xcalloc(1, sizeof(*item) + size);
	item->name = memcpy(item + 1, name, size);
	item->name_size = size;
	return xtsearch(item, tree, by_name);
}

void range_items_free(void *tree)
{
	tdestroy(tree, free);
}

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

static void merge(struct range_stat *stat, const struct range_stat *more)
{
	range_stat_add(stat, more->count, more->ns, more->timed);
	stat->whole_ns = add_capped(stat->whole_ns, more->whole_ns);
}

void range_stats_count(struct range_stats *stats, const struct range_item *item, u64 ns,
		       u64 whole_ns)
{
	const struct range_stat one = { .count = 1, .ns = ns, .whole_ns = whole_ns, .timed = true };

	merge(range_stat_of(stats, item), &one);
	merge(&stats->sum, &one);
}

static int by_time(const void *one, const void *other)
{
	const struct range_stat *a = *(struct range_stat *const *)one;
	const struct range_stat *b = *(struct range_stat *const *)other;

	return descending(a->ns, b->ns) ?: descending(a->count, b->count);
}

void range_stats_sort(struct range_stats *stats)
{
	array_sort(stats->all, stats->count, by_time);
}

void range_stats_add(struct range_stats *sum, const struct range_stats *more)
{
	for (size_t i = 0; i < more->count; i++)
		merge(range_stat_of(sum, more->all[i]->item), more->all[i]);
	merge(&sum->sum, &more->sum);
}

void range_stats_free(struct range_stats *stats)
{
	map_clear(&stats->by_item, free);
	free(stats->all);
}
