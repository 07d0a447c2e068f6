// SPDX-License-Identifier: GPL-2.0
#include <linux/sched/signal.h>
#include <linux/slab.h>

#include "record.h"
#include "taskmap.h"
#include "tasks.h"
#include "tracepoints.h"

#define CHILDREN_BITS	13

/* What the rules last said on one CPU, so that an event costs the same however many there are. */
struct verdict {
	u64 serial;	/* of the rules; 0 while the rest is being changed */
	u64 comm[2];
	const struct task_struct *task;
	pid_t tid;
	bool chosen;
};

static DEFINE_PER_CPU(struct verdict, verdicts);

DEFINE_STATIC_KEY_FALSE(kft_strangers_are_known);
DEFINE_PER_CPU(const struct task_struct *, kft_stranger);

bool kft_follow_forks = true;
atomic_long_t kft_tasks_not_followed;

static struct kft_tasks __rcu *chosen;	/* NULL for all */
static DEFINE_MUTEX(lock);

static __always_inline bool is_numbered(const struct kft_task_rule *rule,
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

/* An exclusion wins over an inclusion, wherever each stands in the list. */
static bool rules_choose(const struct kft_tasks *tasks, const char *comm)
{
	bool included = !tasks->has_includes || is_child(tasks);
	const struct kft_task_rule *rule;

	for (rule = tasks->rules; rule < tasks->rules + tasks->count; rule++) {
		if (included && !rule->exclude)
			continue;
		/* glob_match() is safe here: nothing in the kernel's lib/ can be traced. */
		if (rule->kind == KFT_BY_COMM ? !glob_match(rule->glob, comm) :
						!is_numbered(rule, current))
			continue;
		if (rule->exclude)
			return false;
		included = true;
	}
	return included;
}

/* Returns false, as the verdict. */
static __always_inline bool remember_stranger(void)
{
	raw_cpu_write(kft_stranger, current);
	return false;
}

static noinline bool judge(const struct kft_tasks *tasks, struct verdict *verdict)
{
	u64 comm[2] = { kft_comm_word(current, 0), kft_comm_word(current, 1) };
	bool found = rules_choose(tasks, (char *)comm);

	/* Whoever interrupts this is the same task, and leaves a verdict of its own whole. */
	WRITE_ONCE(verdict->serial, 0);
	barrier();
	*verdict = (struct verdict){ 0, { comm[0], comm[1] }, current, current->pid, found };
	barrier();
	WRITE_ONCE(verdict->serial, tasks->serial);
	return found || remember_stranger();
}

bool kft_task_is_chosen(void)
{
	const struct kft_tasks *tasks = rcu_dereference_raw(chosen);
	struct verdict *verdict = raw_cpu_ptr(&verdicts);
	const struct task_struct *task = current;

	if (unlikely(!tasks))
		return true;
	if (likely(verdict->serial == tasks->serial && verdict->task == task &&
		   verdict->tid == task->pid && verdict->comm[0] == kft_comm_word(task, 0) &&
		   verdict->comm[1] == kft_comm_word(task, 1)))
		return verdict->chosen || remember_stranger();
	return judge(tasks, verdict);
}

static bool is_followed(const struct kft_tasks *tasks)
{
	unsigned int i;

	for (i = 0; i < tasks->count; i++)
		if (!tasks->rules[i].exclude && is_numbered(&tasks->rules[i], current))
			return true;
	return is_child(tasks);
}

/* NULL forgets them all. */
static void forget_stranger(const struct task_struct *task)
{
	unsigned int cpu;

	for_each_possible_cpu(cpu)
		if (!task || READ_ONCE(per_cpu(kft_stranger, cpu)) == task)
			WRITE_ONCE(per_cpu(kft_stranger, cpu), NULL);
}

static void on_new_task(void *children, struct task_struct *child, kft_clone_flags flags)
{
	const struct kft_tasks *tasks;

	/* It may have the memory of one that has gone. */
	forget_stranger(child);
	preempt_disable_notrace();
	tasks = rcu_dereference_raw(chosen);
	if (READ_ONCE(kft_follow_forks) && tasks && tasks->children == children &&
	    is_followed(tasks) && kft_taskmap_add(children, (unsigned long)child) < 0)
		atomic_long_inc(&kft_tasks_not_followed);
	preempt_enable_notrace();
}

static void on_task_freed(void *children, struct task_struct *task)
{
	int number = kft_taskmap_find(children, (unsigned long)task);

	if (number >= 0)
		kft_taskmap_remove(children, number);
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

unsigned int kft_thread_count(void)
{
	struct task_struct *process;
	unsigned int count = 0;

	rcu_read_lock();
	for_each_process(process)
		count += get_nr_threads(process);
	rcu_read_unlock();
	return count;
}

static int add_all(struct kft_tasks *to, const struct kft_tasks *from, struct kft_parse_error *error)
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

/* Frees @tasks, and its children unless @heir has them. */
static void retire(struct kft_tasks *tasks, const struct kft_tasks *heir)
{
	if (tasks && !(heir && heir->children == tasks->children))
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

static void publish(struct kft_tasks *next)
{
	struct kft_tasks *before;

	static_branch_disable(&kft_strangers_are_known);
	before = rcu_replace_pointer(chosen, next, lockdep_is_held(&lock));
	assign_bit(KFT_DETOUR_TASKS, &kft_live.detours, next);
	if (before)
		kft_wait_for_writers();
	/* Nobody judges by the old rules now. With children, on_new_task() is attached. */
	if (next && next->children && is_by_process(next)) {
		forget_stranger(NULL);
		static_branch_enable(&kft_strangers_are_known);
	}
	retire(before, next);
}

int kft_tasks_edit(const struct kft_tasks *edits, bool replace, struct kft_parse_error *error)
{
	struct kft_tasks *next = kft_tasks_new(), *kept;
	static u64 serial;
	int err;

	if (!next)
		return -ENOMEM;
	mutex_lock(&lock);
	kept = replace ? NULL : rcu_dereference_protected(chosen, lockdep_is_held(&lock));
	next->serial = ++serial;
	next->children = kept ? kept->children : NULL;
	err = add_all(next, kept, error) ?: add_all(next, edits, error);
	if (err || !next->count) {
		retire(next, kept);
		next = NULL;
	}
	if (!err)
		publish(next);
	mutex_unlock(&lock);
	return err;
}

void kft_tasks_show(struct seq_file *out)
{
	const struct kft_tasks *tasks;
	unsigned int i;

	mutex_lock(&lock);
	tasks = rcu_dereference_protected(chosen, lockdep_is_held(&lock));
	for (i = 0; tasks && i < tasks->count; i++)
		kft_task_rule_show(out, &tasks->rules[i]);
	mutex_unlock(&lock);
}

void kft_tasks_exit(void)
{
	mutex_lock(&lock);
	publish(NULL);
	mutex_unlock(&lock);
}
