/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Keeps a pinned perf event open on each CPU for each counter of "+counter", as CPUs come and go
 * and across a suspend. Everything here needs kft_config_lock.
 */
#ifndef KFT_HOOKS_PERF_EVENTS_H
#define KFT_HOOKS_PERF_EVENTS_H

#include "lib/parse_error.h"
#include "probe/perf_counts.h"

#ifdef CONFIG_PERF_EVENTS

/* Refuses a counter that no online CPU has. */
int kft_perf_check(const struct kft_perf_counter *counter, struct kft_parse_error *error);

/*
 * Opens the counters that are to be in force. The PMU may not have room for the old ones beside
 * them, so those stop until kft_perf_commit(), which must follow even if this fails.
 */
int kft_perf_prepare(const struct kft_perf_counter *counters, unsigned int count,
		     struct kft_parse_error *error);

/* The counters must be those in force, those just prepared, or none. */
void kft_perf_commit(const struct kft_perf_counter *counters, unsigned int count);

#else

static inline int kft_perf_check(const struct kft_perf_counter *counter,
				 struct kft_parse_error *error)
{
	return kft_reject(error, NULL, "the counter '%s' needs a kernel with CONFIG_PERF_EVENTS",
			  counter->name);
}

static inline int kft_perf_prepare(const struct kft_perf_counter *counters, unsigned int count,
				   struct kft_parse_error *error)
{
	return 0;
}

static inline void kft_perf_commit(const struct kft_perf_counter *counters, unsigned int count)
{
}

#endif

#endif /* KFT_HOOKS_PERF_EVENTS_H */
