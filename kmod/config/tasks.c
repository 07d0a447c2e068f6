// SPDX-License-Identifier: GPL-2.0
#include <linux/sched/signal.h>
#include <linux/slab.h>

#include "hooks/tracepoints.h"
#include "probe/scope_table.h"
#include "probe/taskmap.h"
#include "tasks.h"

#define CHILDREN_BITS	13

bool kft_follow_forks = true;
atomic_long_t kft_tasks_not_followed;

static DEFINE_MUTEX(lock);

static void on_new_task(void *children, struct task_struct *child, kft_clone_flags flags)
{
	const struct kft_tasks *tasks;

	/* The child may have the address of a filtered task that has exited. */
	kft_forget_filtered_task(child);
	preempt_disable_notrace();
	tasks = rcu_dereference_raw(kft_live_tasks);
	if (READ_ONCE(kft_follow_forks) && tasks && tasks->children == children &&
	    kft_task_is_followed(tasks) && kft_taskmap_add(children, (unsigned long)child) < 0)
		atomic_long_inc(&kft_tasks_not_followed);
	preempt_enable_notrace();
}

static void on_task_freed(void *children, struct task_struct *task)
{
	int slot = kft_taskmap_find(children, (unsigned long)task);

	if (slot >= 0)
		kft_taskmap_remove(children, slot);
}

static void children_free(struct kft_taskmap *children)
{
	if (!children)
		return;
	kft_tracepoint_detach("task_newtask", on_new_task, children);
	kft_tracepoint_detach("sched_process_free", on_task_freed, children);
	tracepoint_synchronize_unregister();
	kft_taskmap_free(children);
	kfree(children);
}

/* Makes the set of followed children, and attaches the tracepoints that keep it up to date. */
static struct kft_taskmap *children_new(void)
{
	struct kft_taskmap *children = kzalloc(sizeof(*children), GFP_KERNEL);
	int err;

	if (!children)
		return ERR_PTR(-ENOMEM);
	err = kft_taskmap_init(children, CHILDREN_BITS) ?:
	      kft_tracepoint_attach("sched_process_free", on_task_freed, children);
	if (err)
		goto free;
	err = kft_tracepoint_attach("task_newtask", on_new_task, children);
	if (!err)
		return children;
	kft_tracepoint_detach("sched_process_free", on_task_freed, children);
	tracepoint_synchronize_unregister();
free:
	kft_taskmap_free(children);
	kfree(children);
	return ERR_PTR(err);
}

static int add_all(struct kft_tasks *to, const struct kft_tasks *from,
		   struct kft_parse_error *error)
{
	unsigned int i;

	for (i = 0; from && i < from->count; i++) {
		int err = kft_tasks_add(to, &from->rules[i], error);

		if (err)
			return err;
		if (from->rules[i].pid && !to->children) {
			struct kft_taskmap *children = children_new();

			if (IS_ERR(children))
				return PTR_ERR(children);
			to->children = children;
		}
	}
	return 0;
}

/* Frees @tasks, and also its set of children unless @successor shares that. */
static void free_rules(struct kft_tasks *tasks, const struct kft_tasks *successor)
{
	if (tasks && !(successor && successor->children == tasks->children))
		children_free(tasks->children);
	kft_tasks_free(tasks);
}

static bool is_by_process(const struct kft_tasks *tasks)
{
	unsigned int i;

	for (i = 0; i < tasks->count; i++)
		if (tasks->rules[i].kind != KFT_BY_PID)
			return false;
	return true;
}

static struct kft_tasks *live_tasks(void)
{
	return rcu_dereference_protected(kft_live_tasks, lockdep_is_held(&lock));
}

/*
 * Makes @next the live rules, and waits until no probe uses what was true of the old ones. The
 * shortcut kft_task_is_known_filtered() relies on on_new_task(), which is attached only while there
 * is a set of children.
 */
static void publish(struct kft_tasks *next)
{
	struct kft_tasks *before = live_tasks();

	if (!before && !next)
		return;
	WRITE_ONCE(kft_remember_filtered, false);
	rcu_assign_pointer(kft_live_tasks, next);
	assign_bit(KFT_SLOW_CGROUP, &kft_live.slow_flags, next && next->has_cgroups);
	assign_bit(KFT_SLOW_TASKS, &kft_live.slow_flags, next);
	kft_wait_for_writers();
	kft_fast_paths_reset();
	kft_forget_filtered_task(NULL);
	if (next && next->children && is_by_process(next) &&
	    !test_bit(KFT_SLOW_FORCED, &kft_live.slow_flags))
		WRITE_ONCE(kft_remember_filtered, true);
	if (before != next)
		free_rules(before, next);
}

void kft_tasks_update_shortcut(void)
{
	mutex_lock(&lock);
	publish(live_tasks());
	mutex_unlock(&lock);
}

int kft_tasks_edit(const struct kft_tasks *edits, bool replace, struct kft_parse_error *error)
{
	struct kft_tasks *next = kft_tasks_new(), *kept;
	static u64 serial;
	int err;

	if (!next)
		return -ENOMEM;
	mutex_lock(&lock);
	kept = replace ? NULL : live_tasks();
	next->serial = ++serial;
	next->children = kept ? kept->children : NULL;
	err = add_all(next, kept, error) ?: add_all(next, edits, error);
	if (err || !next->count) {
		free_rules(next, kept);
		next = NULL;
	}
	if (!err)
		publish(next);
	mutex_unlock(&lock);
	return err;
}

int kft_tasks_show(struct seq_file *out)
{
	const struct kft_tasks *tasks;
	unsigned int i;
	int err = 0;

	mutex_lock(&lock);
	tasks = live_tasks();
	for (i = 0; tasks && i < tasks->count && !err; i++)
		err = kft_task_rule_show(out, &tasks->rules[i]);
	mutex_unlock(&lock);
	return err;
}

void kft_tasks_exit(void)
{
	mutex_lock(&lock);
	publish(NULL);
	mutex_unlock(&lock);
}
