/* SPDX-License-Identifier: GPL-2.0 */
/* Which tasks are traced. */
#ifndef KFT_TASKS_H
#define KFT_TASKS_H

#include <linux/jump_label.h>
#include <linux/seq_file.h>

#include "cpu.h"
#include "task_rules.h"

extern bool kft_follow_forks;

/* Children that could not be followed, for want of room. */
extern atomic_long_t kft_tasks_not_followed;

bool kft_task_is_chosen(void);

/* On while all rules are by process: their verdict on a task then never changes. */
DECLARE_STATIC_KEY_FALSE(kft_strangers_are_known);
DECLARE_PER_CPU(const struct task_struct *, kft_stranger);

/*
 * A shortcut for a task that is not chosen. Any CPU's word for it will do, so
 * preemption may be on.
 */
static __always_inline bool kft_task_is_stranger(void)
{
	return static_branch_unlikely(&kft_strangers_are_known) &&
	       this_cpu_read(kft_stranger) == current;
}

/* With preemption off. */
static __always_inline bool kft_task_is_traced(unsigned long detours)
{
	return !(detours & BIT(KFT_DETOUR_TASKS)) || kft_task_is_chosen();
}

/* How many threads there are, for sizing what each may need. */
unsigned int kft_thread_count(void);

/* A failure changes nothing. */
int kft_tasks_edit(const struct kft_tasks *edits, bool replace, struct kft_parse_error *error);

void kft_tasks_show(struct seq_file *out);
void kft_tasks_exit(void);

#endif /* KFT_TASKS_H */
