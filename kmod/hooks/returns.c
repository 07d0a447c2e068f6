// SPDX-License-Identifier: GPL-2.0
#include <linux/kdebug.h>

#include "base/threads.h"
#include "kretprobe.h"
#include "probe/nesting.h"
#include "returns.h"
#include "stub.h"
#include "tracepoints.h"

/* A probe cannot allocate, so after this many new tasks a worker tops up the reserves. */
#define FORKS_PER_REFILL	128

static bool started;

static void refill(struct work_struct *work)
{
	unsigned int threads = kft_thread_count();

	/* If this fails, the calls that find no scope are counted as lost. */
	kft_scopes_reserve(threads);
	kft_kretprobe_reserve(threads);
}

static DECLARE_WORK(refill_work, refill);

static void on_new_task(void *unused, struct task_struct *task, kft_clone_flags flags)
{
	static atomic_t forks;

	if (!(atomic_inc_return(&forks) % FORKS_PER_REFILL))
		queue_work(system_highpri_wq, &refill_work);
}

/* do_exit() calls this, so none of the open calls will return. They stay for their callees. */
static void on_task_exit(void *unused, kft_exit_parameters)
{
	preempt_disable_notrace();
	kft_stub_abandon(kft_own_stub_frames());
	preempt_enable_notrace();
}

static void on_task_freed(void *unused, struct task_struct *task)
{
	preempt_disable_notrace();
	kft_scopes_release(task);
	preempt_enable_notrace();
}

static const struct kft_tracepoint tracepoints[] = {
	{ "sched_process_free", on_task_freed },
	{ "sched_process_exit", on_task_exit },
	{ "task_newtask", on_new_task },
	{}
};

/* x86-64 rewinds the stack of a task that oopses, so its exit is beneath none of its calls. */
static int on_die(struct notifier_block *block, unsigned long event, void *data)
{
	struct kft_scope *scope;
	u8 busy_levels;

	if (event != DIE_OOPS)
		return NOTIFY_DONE;
	preempt_disable_notrace();
	scope = kft_scope_if_any(KFT_LEVEL_TASK);
	if (scope) {
		busy_levels = kft_level_hold(kft_this_cpu(), KFT_LEVEL_TASK);
		kft_scope_abandon(scope);
		kft_level_release(kft_this_cpu(), KFT_LEVEL_TASK, busy_levels, NULL);
	}
	preempt_enable_notrace();
	return NOTIFY_DONE;
}

static struct notifier_block die_notifier = { .notifier_call = on_die, .priority = INT_MIN };

int kft_returns_start(void)
{
	unsigned int threads;
	int err;

	if (started)
		return 0;
	threads = kft_thread_count();
	err = kft_scopes_alloc(threads);
	if (err)
		return err;
	err = kft_kretprobe_start(threads);
	if (err)
		goto free_scopes;
	err = kft_tracepoints_attach(tracepoints);
	if (err)
		goto stop_kretprobe;
	register_die_notifier(&die_notifier);
	started = true;
	return 0;

stop_kretprobe:
	kft_kretprobe_stop();
free_scopes:
	kft_scopes_free();
	return err;
}

void kft_returns_stop(void)
{
	if (!started)
		return;
	unregister_die_notifier(&die_notifier);
	kft_tracepoints_detach(tracepoints);
	cancel_work_sync(&refill_work);
	kft_kretprobe_stop();
	/* A fast path may still be looking at a scope that its CPU remembered. */
	kft_wait_for_writers();
	kft_scopes_free();
	started = false;
}
