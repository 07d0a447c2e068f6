/* SPDX-License-Identifier: GPL-2.0 */
/* Adds up what perf's counters have counted for calls. kft_event_counter() reads one call's. */
#ifndef TRACE_COUNTERS_H
#define TRACE_COUNTERS_H

#include "trace/event.h"

/* The counters can change during a recording. This bounds the sums of a damaged one. */
#define COUNTER_SUMS_MAX	(8 * KFT_COUNTERS_MAX)

struct counter_sum {
	char name[KFT_COUNTER_NAME_MAX + 1];
	u64 count;
	u64 known, unknown;	/* how many calls are in @count, and are missing from it */
};

/* Starts zeroed, and needs a free() of @all. */
struct counter_sums {
	struct counter_sum *all;	/* in order of appearance */
	size_t count;
};

void counter_sums_add(struct counter_sums *sums, const struct kft_event *exit);

/* Returns the sum for @name, or NULL. */
const struct counter_sum *counter_sums_find(const struct counter_sums *sums, const char *name);

/*
 * Adds the counts of @exit to those of @sum, which stands for several calls. Returns false, and
 * changes nothing, unless both have the same counters and know the same ones.
 */
bool counters_fold(struct kept_event *sum, const struct kft_event *exit);

#endif /* TRACE_COUNTERS_H */
