// SPDX-License-Identifier: GPL-2.0
#include <linux/glob.h>
#include <linux/sched/signal.h>

#include "cgroup.h"
#include "scope_table.h"
#include "task_filter.h"
#include "taskmap.h"

/* The last answer of the rules on one CPU, with all that it depended on. */
struct filter_cache {
	u64 serial;	/* of the rules; 0 while the other fields are being changed */
	u64 comm[2];
	const struct task_struct *task;
	pid_t tid;
	bool traced;
};

static DEFINE_PER_CPU(struct filter_cache, filter_cache);

/*
 * Rules about cgroups have a cache of their own, so that others need not look at the task's cgroup.
 * A task can move between our look and that of an interrupt, so the answer shares one word with
 * the cgroup that it is for.
 */
struct cgroup_cache {
	struct filter_cache task;	/* its @traced is not used */
	u64 answer;			/* twice the cgroup's id, plus 1 if the task is traced */
};

static DEFINE_PER_CPU(struct cgroup_cache, cgroup_cache);

struct kft_tasks __rcu *kft_live_tasks;
bool kft_remember_filtered;
DEFINE_PER_CPU(const struct task_struct *, kft_last_filtered_task);

/* Whether @rule is a pid or tid rule that names @task. */
static __always_inline bool matches_id(const struct kft_task_rule *rule,
				       const struct task_struct *task)
{
	const struct pid *own = READ_ONCE(task->thread_pid);

	if (!rule->pid)
		return false;
	/* A thread gives up its struct pid a little before its last call. */
	if (unlikely(!own))
		return pid_nr(rule->pid) == (rule->kind == KFT_BY_PID ? task->tgid : task->pid);
	return rule->pid == (rule->kind == KFT_BY_PID ? task->signal->pids[PIDTYPE_TGID] : own);
}

static __always_inline bool is_child(const struct kft_tasks *tasks)
{
	return tasks->children && kft_taskmap_find(tasks->children, (unsigned long)current) >= 0;
}

static __always_inline bool matches(const struct kft_task_rule *rule, const char *comm,
				    struct cgroup *cgroup)
{
	/* glob_match() is safe here: nothing in the kernel's lib/ can be traced. */
	if (rule->kind == KFT_BY_COMM)
		return glob_match(rule->glob, comm);
	if (cgroup && rule->cgroup)
		return kft_cgroup_is_in(cgroup, rule->cgroup);
	return matches_id(rule, current);
}

/* An exclusion wins over an inclusion, wherever each stands in the list. */
static __always_inline bool apply_rules(const struct kft_tasks *tasks, const char *comm,
					struct cgroup *cgroup)
{
	bool included = !tasks->has_includes || is_child(tasks);
	const struct kft_task_rule *rule;

	for (rule = tasks->rules; rule < tasks->rules + tasks->count; rule++) {
		if (included && !rule->exclude)
			continue;
		if (!matches(rule, comm, cgroup))
			continue;
		if (rule->exclude)
			return false;
		included = true;
	}
	return included;
}

static noinline bool is_in_run(void)
{
	const struct kft_scope *scope = kft_scope_if_any(kft_current_level());

	return scope && kft_scope_in_run(scope);
}

/* The run of a hand-off is traced in any task. */
static __always_inline bool or_in_run(bool traced)
{
	return traced || (static_branch_unlikely(&kft_following) && is_in_run());
}

static __always_inline bool answer(bool traced)
{
	if (!traced && READ_ONCE(kft_remember_filtered) && !static_branch_unlikely(&kft_following))
		raw_cpu_write(kft_last_filtered_task, current);
	return or_in_run(traced);
}

static __always_inline bool is_cached(const struct kft_tasks *tasks,
				      const struct filter_cache *cache)
{
	const struct task_struct *task = current;

	return cache->serial == tasks->serial && cache->task == task && cache->tid == task->pid &&
	       cache->comm[0] == kft_comm_word(task, 0) && cache->comm[1] == kft_comm_word(task, 1);
}

static noinline bool fill_cache(const struct kft_tasks *tasks, struct filter_cache *cache)
{
	u64 comm[2] = { kft_comm_word(current, 0), kft_comm_word(current, 1) };
	bool traced = apply_rules(tasks, (char *)comm, NULL);

	/* An interrupt here counts as the same task, so what it stores agrees with this. */
	WRITE_ONCE(cache->serial, 0);
	barrier();
	*cache = (struct filter_cache){ 0, { comm[0], comm[1] }, current, current->pid, traced };
	barrier();
	WRITE_ONCE(cache->serial, tasks->serial);
	return answer(traced);
}

static noinline bool fill_cgroup_cache(const struct kft_tasks *tasks, struct cgroup_cache *cache,
				       struct cgroup *cgroup)
{
	u64 comm[2] = { kft_comm_word(current, 0), kft_comm_word(current, 1) };
	bool traced = apply_rules(tasks, (char *)comm, cgroup);

	WRITE_ONCE(cache->task.serial, 0);
	barrier();
	cache->task = (struct filter_cache){ 0, { comm[0], comm[1] }, current, current->pid };
	WRITE_ONCE(cache->answer, 2 * kft_cgroup_id(cgroup) + traced);
	barrier();
	WRITE_ONCE(cache->task.serial, tasks->serial);
	return or_in_run(traced);
}

static noinline bool passes_with_cgroups(const struct kft_tasks *tasks)
{
	struct cgroup_cache *cache = raw_cpu_ptr(&cgroup_cache);
	struct cgroup *cgroup = kft_current_cgroup();

	if (likely(is_cached(tasks, &cache->task))) {
		u64 cached;

		/* An interrupt may just have replaced another task's answer with ours. */
		barrier();
		cached = READ_ONCE(cache->answer);
		if (likely(cached / 2 == kft_cgroup_id(cgroup)))
			return or_in_run(cached % 2);
	}
	return fill_cgroup_cache(tasks, cache, cgroup);
}

bool kft_task_passes_filter(void)
{
	const struct kft_tasks *tasks = rcu_dereference_raw(kft_live_tasks);
	struct filter_cache *cache = raw_cpu_ptr(&filter_cache);

	if (unlikely(!tasks))
		return true;
	if (likely(is_cached(tasks, cache)))
		return answer(cache->traced);
	return unlikely(tasks->has_cgroups) ? passes_with_cgroups(tasks) : fill_cache(tasks, cache);
}

bool kft_task_is_followed(const struct kft_tasks *tasks)
{
	unsigned int i;

	for (i = 0; i < tasks->count; i++)
		if (!tasks->rules[i].exclude && matches_id(&tasks->rules[i], current))
			return true;
	return is_child(tasks);
}

void kft_forget_filtered_task(const struct task_struct *task)
{
	unsigned int cpu;

	for_each_possible_cpu(cpu)
		if (!task || READ_ONCE(per_cpu(kft_last_filtered_task, cpu)) == task)
			WRITE_ONCE(per_cpu(kft_last_filtered_task, cpu), NULL);
}
