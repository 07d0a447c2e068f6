/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The counters behind options/count. In that mode a call records no event, but adds one to its
 * CPU's counter for the site. The counters are freed with their site table, so their sums are
 * gathered into the symbols, which outlive tables and modules.
 */
#ifndef KFT_CONFIG_COUNTS_H
#define KFT_CONFIG_COUNTS_H

#include <linux/seq_file.h>

#include "probe/sites.h"

/* Everything here needs kft_config_lock. */

int kft_counts_alloc(struct kft_sites *sites);

/* Adds to the symbols what @sites has counted since the last time. Retired sites are left out. */
void kft_counts_gather(struct kft_sites *sites);

void kft_counts_show(struct seq_file *out);
void kft_counts_clear(void);

#endif /* KFT_CONFIG_COUNTS_H */
