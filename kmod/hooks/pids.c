// SPDX-License-Identifier: GPL-2.0
#include <linux/mm.h>
#include <linux/sched/signal.h>
#include <linux/slab.h>

#include "pids.h"
#include "tracepoints.h"

#define LOG_LINES	65536
#define GENERATIONS_MAX	256	/* bounds the walk to an ancestor */

/* The ids of one thread in the initial namespace, and in one nested one. */
struct ids {
	u32 tid, pid, nstid;
	u32 nspid : 31;
	u32 descends : 1;
};

static pid_t ancestor;		/* the process that last cleared the trace */

/* The log of exits. Line N is at N % LOG_LINES, until a later one overwrites it. */
static DEFINE_RAW_SPINLOCK(lock);
static struct ids *lines;
static u64 first_line, next_line;

static bool descends(struct task_struct *task)
{
	pid_t wanted = READ_ONCE(ancestor);
	unsigned int i;

	for (i = 0; i < GENERATIONS_MAX && task->tgid; i++) {
		if (task->tgid == wanted)
			return true;
		/* The parent of a task that has been released may be gone. */
		if (!pid_alive(task))
			break;
		task = rcu_dereference(task->real_parent);
	}
	return false;
}

/* Calls @add for each nested namespace of @task, the outermost first. Needs rcu_read_lock(). */
static void add_levels(struct task_struct *task, void (*add)(struct seq_file *, struct ids),
		       struct seq_file *out)
{
	const struct pid *thread = READ_ONCE(task->thread_pid);
	const struct pid *process = READ_ONCE(task->signal->pids[PIDTYPE_TGID]);
	unsigned int level;
	struct ids ids;

	if (!thread || !process || !thread->level)
		return;
	ids.tid = thread->numbers[0].nr;
	ids.pid = process->numbers[0].nr;
	ids.descends = descends(task);
	for (level = 1; level <= thread->level; level++) {
		ids.nstid = thread->numbers[level].nr;
		ids.nspid = process->numbers[level].nr;
		add(out, ids);
	}
}

static void show_line(struct seq_file *out, struct ids ids)
{
	seq_printf(out, "%u %u %u %u %u\n", ids.tid, ids.pid, ids.nstid, ids.nspid, ids.descends);
}

static void log_line(struct seq_file *unused, struct ids ids)
{
	raw_spin_lock(&lock);
	lines[next_line++ % LOG_LINES] = ids;
	raw_spin_unlock(&lock);
}

/* This logs even while tracing is off, since the rings may still hold the task's events. */
static void on_task_exit(void *unused, kft_exit_parameters)
{
	if (!task_pid(task)->level)
		return;
	rcu_read_lock();
	add_levels(task, log_line, NULL);
	rcu_read_unlock();
}

static const struct kft_tracepoint tracepoints[] = {
	{ "sched_process_exit", on_task_exit },
	{}
};

int kft_pids_show(struct seq_file *out, void *unused)
{
	struct task_struct *process, *thread;

	rcu_read_lock();
	for_each_process_thread(process, thread)
		if (!seq_has_overflowed(out))
			add_levels(thread, show_line, out);
	rcu_read_unlock();
	return 0;
}

void kft_exited_pids_show(struct seq_file *out, u64 from)
{
	u64 end, lost = 0;

	raw_spin_lock(&lock);
	end = next_line;
	from = clamp(from, first_line, end);
	raw_spin_unlock(&lock);

	/* After an overflow, seq_file starts again with a larger buffer. */
	while (from < end && !seq_has_overflowed(out)) {
		struct ids ids;
		u64 oldest;

		raw_spin_lock(&lock);
		ids = lines[from % LOG_LINES];
		oldest = next_line - min_t(u64, next_line, LOG_LINES);
		raw_spin_unlock(&lock);
		if (from < oldest) {
			lost += oldest - from;
			from = oldest;
		} else {
			show_line(out, ids);
			from++;
		}
		cond_resched();
	}
	seq_printf(out, "lost %llu\nnext %llx\n", lost, from);
}

void kft_pids_clear(void)
{
	WRITE_ONCE(ancestor, current->tgid);
	raw_spin_lock(&lock);
	first_line = next_line;
	raw_spin_unlock(&lock);
}

int kft_pids_init(void)
{
	int err;

	lines = kvcalloc(LOG_LINES, sizeof(*lines), GFP_KERNEL);
	err = lines ? kft_tracepoints_attach(tracepoints) : -ENOMEM;
	if (err)
		kvfree(lines);
	return err;
}

void kft_pids_exit(void)
{
	kft_tracepoints_detach(tracepoints);
	kvfree(lines);
}
