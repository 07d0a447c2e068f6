/* SPDX-License-Identifier: GPL-2.0 */
/* The tasks file: changes the rules in force, and follows the forks of the tasks that they name. */
#ifndef KFT_CONFIG_TASKS_H
#define KFT_CONFIG_TASKS_H

#include "task_rules.h"

/* options/follow_forks */
extern bool kft_follow_forks;

/* How many children could not be followed, because the table of them had no room. */
extern atomic_long_t kft_tasks_not_followed;

/* Adds @edits to the rules, or with @replace replaces them. A failure changes nothing. */
int kft_tasks_edit(const struct kft_tasks *edits, bool replace, struct kft_parse_error *error);

/* Called after KFT_SLOW_FORCED changes, since that also turns off kft_task_is_known_filtered(). */
void kft_tasks_update_shortcut(void);

int kft_tasks_show(struct seq_file *out);
void kft_tasks_exit(void);

#endif /* KFT_CONFIG_TASKS_H */
