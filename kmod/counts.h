/* SPDX-License-Identifier: GPL-2.0 */
/*
 * options/count: a call adds one to its CPU's counter for the site, in place of
 * an event. Counters go with their table, so they are gathered into the symbols,
 * which outlive tables and modules.
 */
#ifndef KFT_COUNTS_H
#define KFT_COUNTS_H

#include <linux/seq_file.h>

#include "sites.h"

/* With preemption off, for a table that has counts. */
static __always_inline void kft_count(const struct kft_sites *sites, const struct kft_site *site)
{
	local64_t *own = sites->counts + (size_t)raw_smp_processor_id() * sites->counts_per_cpu;

	local64_inc(&own[sites->member_of[site - sites->slots]]);
}

/* The rest needs kft_config_lock. */

int kft_counts_alloc(struct kft_sites *sites);

/* Adds to the symbols what @sites has counted since the last time. Retired sites are left out. */
void kft_counts_gather(struct kft_sites *sites);

void kft_counts_show(struct seq_file *out);
void kft_counts_clear(void);

#endif /* KFT_COUNTS_H */
