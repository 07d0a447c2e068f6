// SPDX-License-Identifier: GPL-2.0
#include <linux/kdebug.h>

#include "base/threads.h"
#include "probe/scope.h"
#include "task_exit.h"
#include "tracepoints.h"

#define MIN_BITS	10	/* 7,168 scopes in 8 MiB */
#define MAX_BITS	17	/* so that a scope's offset fits 32 bits */

static void on_task_freed(void *unused, struct task_struct *task)
{
	kft_scopes_abandon(task);
}

/* x86-64 rewinds the stack of a task that oopses, so its exit is beneath none of its calls. */
static int on_die(struct notifier_block *block, unsigned long event, void *data)
{
	if (event == DIE_OOPS)
		kft_scopes_abandon(current);
	return NOTIFY_DONE;
}

static struct notifier_block die_notifier = { .notifier_call = on_die, .priority = INT_MIN };

int kft_scopes_start(void)
{
	int err;

	if (kft_scopes.slots)
		return 0;
	err = kft_scopes_alloc(clamp(order_base_2(kft_thread_count()), MIN_BITS, MAX_BITS));
	if (err)
		return err;
	err = kft_tracepoint_attach("sched_process_free", on_task_freed, NULL);
	if (err)
		kft_scopes_free();
	else
		register_die_notifier(&die_notifier);
	return err;
}

void kft_scopes_stop(void)
{
	if (!kft_scopes.slots)
		return;
	unregister_die_notifier(&die_notifier);
	kft_tracepoint_detach("sched_process_free", on_task_freed, NULL);
	tracepoint_synchronize_unregister();
	kft_scopes_free();
}
