/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The hooks of "+follow" on the kernel's own ways of handing work off. Everything here needs
 * kft_config_lock.
 */
#ifndef KFT_HOOKS_MECHANISMS_H
#define KFT_HOOKS_MECHANISMS_H

#include <linux/seq_file.h>

/* kft_sched_start() must be in force from before the start until after the stop. */
int kft_mechanisms_start(void);

/* No probe may be using the table of waiting objects. */
void kft_mechanisms_stop(void);

/* Prints how each mechanism is followed on this kernel. */
void kft_mechanisms_show(struct seq_file *out);

#endif /* KFT_HOOKS_MECHANISMS_H */
