/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The ids that threads have in nested pid namespaces, for names/pids and names/exited_pids. Events
 * have only the ids of the initial namespace, and a program in a container knows only its own.
 */
#ifndef KFT_HOOKS_PIDS_H
#define KFT_HOOKS_PIDS_H

#include <linux/seq_file.h>

int kft_pids_init(void);
void kft_pids_exit(void);

/* Empties the log of exits. From now on, the current process and its descendants are marked. */
void kft_pids_clear(void);

int kft_pids_show(struct seq_file *out, void *unused);

/* Shows the log of exits from the line numbered @from on. */
void kft_exited_pids_show(struct seq_file *out, u64 from);

#endif /* KFT_HOOKS_PIDS_H */
