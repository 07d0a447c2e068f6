/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Counts the calls that are not stored: those that a setting filtered out, those that
 * options/count only counts, and those made while the kernel's clock is stopped for a
 * suspend. Everything here needs preemption off.
 */
#ifndef KFT_PROBE_COUNTERS_H
#define KFT_PROBE_COUNTERS_H

#include "ring/cpu.h"
#include "sites.h"

/* The setting that kept a call out of the trace. */
enum kft_filtered_by {
	KFT_BY_TASKS,
	KFT_BY_TASKS_IN_IRQ,	/* an interrupt landed on a task that is not traced */
	KFT_BY_CONDITION,
	KFT_BY_ROOTS,
	KFT_BY_MAX_DEPTH,
	KFT_BY_MAX_CALLS,
	KFT_FILTERED_REASONS
};

struct kft_filtered {
	u64 calls[KFT_FILTERED_REASONS];
};

/* Counts a filtered call, if its site has counters. @site may be an empty slot. */
static __always_inline void kft_filtered_count(const struct kft_site *site,
					       enum kft_filtered_by reason)
{
	if (site->filtered)
		this_cpu_inc(site->filtered->calls[reason]);
}

/* The same for a call by a task that is not traced. */
static __always_inline void kft_filtered_task(const struct kft_site *site)
{
	if (likely(!site->filtered) || READ_ONCE(kft_live.slow_flags) & KFT_NOT_RECORDING)
		return;
	if (in_task())
		this_cpu_inc(site->filtered->calls[KFT_BY_TASKS]);
	else
		this_cpu_inc(site->filtered->calls[KFT_BY_TASKS_IN_IRQ]);
}

/* Counts a call under options/count, when @sites has counts. */
static __always_inline void kft_count(const struct kft_sites *sites, const struct kft_site *site)
{
	local64_t *own = sites->counts + (size_t)raw_smp_processor_id() * sites->counts_per_cpu;

	local64_inc(&own[sites->info_index[site - sites->slots]]);
}

/*
 * The events that a suspend has kept out. hooks/suspend.c reports them as lost when the clock
 * runs again. It is one word, so that a hibernation image cannot hold half of it.
 */
extern atomic_long_t kft_suspend_unrecorded;

/*
 * These are called while nothing is being recorded. They count the call or the return if
 * KFT_SLOW_SUSPENDED is the only reason for that.
 */
void kft_suspend_count_call(unsigned long ip);
void kft_suspend_count_return(void);

#endif /* KFT_PROBE_COUNTERS_H */
