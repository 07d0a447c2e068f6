/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Counts the calls that a setting turned away, for the functions that somebody asked
 * for in particular: roots, those named without a glob, and those with a condition.
 * The counters outlive site tables and modules, until the trace is cleared.
 */
#ifndef KFT_FILTERED_H
#define KFT_FILTERED_H

#include <linux/seq_file.h>

#include "returns.h"

enum kft_filtered_by {
	KFT_BY_TASKS,
	KFT_BY_TASKS_IN_IRQ,	/* an interrupt, which landed on a task that is not traced */
	KFT_BY_CONDITION,
	KFT_BY_ROOTS,
	KFT_BY_MAX_DEPTH,
	KFT_BY_MAX_CALLS,
	KFT_FILTERED_REASONS
};

struct kft_filtered {
	u64 calls[KFT_FILTERED_REASONS];
};

/* These two need preemption off. @site may be an empty slot. */
static __always_inline void kft_filtered_count(const struct kft_sites *sites,
					       const struct kft_site *site,
					       enum kft_filtered_by reason)
{
	struct kft_filtered __percpu *counters = sites->filtered[site - sites->slots];

	if (unlikely(counters))
		this_cpu_inc(counters->calls[reason]);
}

/* For a call at @ip by a task that is not traced, seen by @hook or else by the entry hook. */
static __always_inline void kft_filtered_task(const struct kft_hook *hook, unsigned long ip)
{
	const struct kft_sites *sites = kft_sites_live();
	const struct kft_site *site = kft_site_probe(sites, ip);
	struct kft_filtered __percpu *counters = sites->filtered[site - sites->slots];

	if (likely(!counters) || READ_ONCE(kft_live.detours) & KFT_NOT_RECORDING ||
	    !kft_hook_owns_call(hook, site))
		return;
	if (in_task())
		this_cpu_inc(counters->calls[KFT_BY_TASKS]);
	else
		this_cpu_inc(counters->calls[KFT_BY_TASKS_IN_IRQ]);
}

/* Gives the sites of a new table their counters, and takes them from one that no writer sees. */
int kft_filtered_attach(struct kft_sites *sites);
void kft_filtered_detach(struct kft_sites *sites);

void kft_filtered_show(struct seq_file *out);
void kft_filtered_clear(void);

#endif /* KFT_FILTERED_H */
