/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The counters behind the file "filtered", which count the calls that the configuration kept
 * out of the trace. Only roots, functions named without a glob and functions with a condition
 * have them. They outlive site tables and modules, until the trace is cleared.
 */
#ifndef KFT_CONFIG_FILTERED_H
#define KFT_CONFIG_FILTERED_H

#include <linux/seq_file.h>

#include "probe/counters.h"

/* Gives the sites of a new table their counters. */
int kft_filtered_attach(struct kft_sites *sites);

/* Takes the counters from a table that no probe can see any more. */
void kft_filtered_detach(struct kft_sites *sites);

void kft_filtered_show(struct seq_file *out);
void kft_filtered_clear(void);

#endif /* KFT_CONFIG_FILTERED_H */
