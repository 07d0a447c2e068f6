/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Finds the current task's scopes. Those of levels that can sleep belong to the task, from its
 * first traced call until it is freed, and so follow it from CPU to CPU. Those of the other
 * levels belong to the CPU. Each CPU also remembers the scope that it last used at each level,
 * and the fast paths look no further.
 *
 * The table exists while the live site table is scoped. A probe must check that before it calls
 * anything here but kft_scope_cached().
 */
#ifndef KFT_PROBE_SCOPE_TABLE_H
#define KFT_PROBE_SCOPE_TABLE_H

#include "scope.h"

/* What a CPU remembers in place of a scope that the fast paths must not use. */
extern struct kft_scope kft_no_scope;

/* The scope that the CPU remembers for @level. It may be another task's. */
static __always_inline struct kft_scope *kft_scope_cached(unsigned long level)
{
	return raw_cpu_read(kft_cpus.scopes[level]);
}

/* The current task's scope at KFT_LEVEL_TASK, or NULL. It is valid while hooks/sched.c is on. */
DECLARE_PER_CPU(const struct kft_scope *, kft_task_scope);

/*
 * The task that kft_task_scope is for. From the tracepoint sched_switch on that is the next task,
 * although the previous one can still make traced calls.
 */
DECLARE_PER_CPU(const struct task_struct *, kft_task_scope_owner);

static __always_inline void kft_task_scope_set(const struct task_struct *task,
					       const struct kft_scope *scope)
{
	raw_cpu_write(kft_task_scope_owner, task);
	raw_cpu_write(kft_task_scope, scope);
}

/* Clears kft_task_scope and its owner on every CPU. */
void kft_task_scopes_forget(void);

/* With PREEMPT_RT a softirq can sleep. */
#define KFT_SLEEPING_LEVELS	(IS_ENABLED(CONFIG_PREEMPT_RT) ? 2 : 1)

/* The hash table of the tasks' scopes. */
extern struct kft_scope_chains {
	struct kft_scope **heads;	/* by hash and level */
	unsigned int shift;		/* of the hash */
	u64 since_ns;			/* when the table was made */
} kft_scope_chains;

static __always_inline struct kft_scope **kft_scope_chain(const struct task_struct *task,
							  unsigned int level)
{
	u32 hash = __hash_32((unsigned long)task) >> kft_scope_chains.shift;

	return &kft_scope_chains.heads[hash * KFT_SLEEPING_LEVELS + level];
}

/* The scope of any @task at a level that can sleep, or NULL. */
static __always_inline struct kft_scope *kft_scope_of_task(const struct task_struct *task,
							   unsigned int level)
{
	struct kft_scope *scope = READ_ONCE(*kft_scope_chain(task, level));

	while (scope && READ_ONCE(scope->task) != task)
		scope = READ_ONCE(scope->next);
	return scope;
}

/* Every scope is on one of this many lists, which are linked by @next. Some are empty. */
unsigned int kft_scope_lists(void);
const struct kft_scope *kft_scope_list(unsigned int index);

/* The current task's scope at @level, or NULL if it has none. */
struct kft_scope *kft_scope_find(unsigned int level);

/* The same, but gives the task a scope if need be. It fails only if none is spare. */
struct kft_scope *kft_scope_get(unsigned int level);

/*
 * The current task's scope that has a call for the stub's frame at @frame_addr, or NULL. The scope
 * at @likely_level is searched first.
 */
struct kft_scope *kft_scope_of_wrapped(unsigned long frame_addr, unsigned int likely_level);

/* As kft_scope_find(), but the table need not exist. */
struct kft_scope *kft_scope_if_any(unsigned int level);

/* Whether the current task is inside a traced call or a run at @level. No table is needed. */
bool kft_is_in_scope(unsigned int level);

/* How many frames of the stub the current task's own calls have. The table need not exist. */
unsigned int kft_own_stub_frames(void);

/* Frees the scopes of a task that no longer runs. */
void kft_scopes_release(const struct task_struct *task);

/*
 * Sends each CPU's next event through the slow path, which looks at the settings again. It must
 * follow a change of the site table, the tasks or max_graph_depth, and kft_wait_for_writers().
 */
void kft_fast_paths_reset(void);

/* The rest may sleep, and no two of them may run at once. */
int kft_scopes_alloc(unsigned int threads);

/* Makes sure that each of @threads, and some more, can have its scopes. */
int kft_scopes_reserve(unsigned int threads);

/* Counts the tasks' open calls as missed returns. No probe may be using the table. */
void kft_scopes_free(void);

#endif /* KFT_PROBE_SCOPE_TABLE_H */
