/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Decides by the rules of the tasks file whether the current task is traced. Each CPU caches
 * its last answer, so that a call costs the same however many rules there are.
 */
#ifndef KFT_PROBE_TASK_FILTER_H
#define KFT_PROBE_TASK_FILTER_H

#include "ring/record.h"

#define KFT_TASK_RULES_MAX	1024
#define KFT_TASK_GLOB_MAX	64

enum kft_task_kind { KFT_BY_PID, KFT_BY_TID, KFT_BY_COMM, KFT_BY_CGROUP };

struct kft_task_rule {
	enum kft_task_kind kind;
	bool exclude;		/* its line began with '!' */
	pid_t number;		/* as it was written */
	struct pid *pid;	/* a reference; NULL if the rule was written with "(exited)" */
	struct cgroup *cgroup;	/* a reference; NULL if the rule was written with "(removed)" */
	const char *path;	/* of the cgroup, as it was written */
	char glob[KFT_TASK_GLOB_MAX];
};

/* A list of rules. Once it is published, only the contents of @children change. */
struct kft_tasks {
	struct kft_taskmap *children;	/* the followed forks; an append to the file keeps them */
	u64 serial;		/* differs from that of every earlier list, and is never 0 */
	bool has_includes;	/* if not, every task is traced that is not excluded */
	bool has_cgroups;
	unsigned int count;
	struct kft_task_rule rules[KFT_TASK_RULES_MAX];
};

/* The rules in force, or NULL if every task is traced. */
extern struct kft_tasks __rcu *kft_live_tasks;

bool kft_task_passes_filter(void);

/* Whether the current task is traced. Needs preemption off. */
static __always_inline bool kft_task_is_traced(unsigned long slow_flags)
{
	return !(slow_flags & BIT(KFT_SLOW_TASKS)) || kft_task_passes_filter();
}

/*
 * The fast paths take a task that kft_task_is_named() for a traced one. So a writer that has not
 * asked kft_task_is_traced() must call this after its last event, and before kft_leave().
 */
static __always_inline void kft_unname_if_filtered(const struct kft_writer *writer)
{
	if (!kft_task_is_traced(kft_slow_flags()))
		WRITE_ONCE(writer->cpu->tid, KFT_NO_TID);
}

/* Whether follow_forks applies to the current task's children. Needs preemption off. */
bool kft_task_is_followed(const struct kft_tasks *tasks);

/*
 * Each CPU also remembers the last task that it filtered out, while kft_remember_filtered is set.
 * That needs all rules to be by process, because only then does the answer for a task never change.
 */
extern bool kft_remember_filtered;
DECLARE_PER_CPU(const struct task_struct *, kft_last_filtered_task);

/* A shortcut for the hooks: true means that the current task is not traced, and false nothing. */
static __always_inline bool kft_task_is_known_filtered(void)
{
	return unlikely(raw_cpu_read(kft_last_filtered_task) == current);
}

/* Makes every CPU forget that it filtered out @task, or with NULL any task. */
void kft_forget_filtered_task(const struct task_struct *task);

#endif /* KFT_PROBE_TASK_FILTER_H */
