// SPDX-License-Identifier: GPL-2.0
#include <linux/interrupt.h>
#include <linux/kthread.h>

#include "follow.h"
#include "ftrace.h"
#include "queueing.h"
#include "symbols/images.h"

struct hooked {
	const char *name;
	/* @args begin with the first one that names the object. */
	void (*handle)(u8 via, void *const *args);
	u8 via;
	u8 first_arg;
	unsigned long ip;	/* 0 if it is not hooked */
};

static unsigned int traced_runs;

static void queue(struct kft_waiter waiter, unsigned int flags)
{
	kft_follow_queue(&waiter, flags, 0);
}

/* A tracepoint shows that a work item is queued, but not that it was pending already. */
static void join_work(u8 via, void *const *args)
{
	struct work_struct *work = args[0];

	if (work_pending(work))
		queue(kft_waiter_of(via, work, work->func), KFT_WAS_PENDING);
}

static void join_delayed_work(u8 via, void *const *args)
{
	struct delayed_work *delayed = args[0];

	if (timer_pending(&delayed->timer))
		queue(kft_waiter_of(KFT_VIA_TIMER, &delayed->timer, delayed->work.func),
		      KFT_WAS_PENDING);
	else
		join_work(via, args);
}

static void queue_kthread_work(u8 via, void *const *args)
{
	struct kthread_work *work = args[0];
	unsigned int flags = list_empty(&work->node) ? 0 : KFT_WAS_PENDING;

	if (!(traced_runs & BIT(via)))
		queue(kft_waiter_by_callback(via, work->func, work), flags);
	else if (flags)
		queue(kft_waiter_of(via, work, work->func), flags);
}

/* The timer of a delayed item is about to put it on its worker's list. */
static void queue_due_kthread_work(u8 via, void *const *args)
{
	struct kthread_delayed_work *delayed = container_of(args[0], typeof(*delayed), timer);

	if (!(traced_runs & BIT(via)))
		queue(kft_waiter_by_callback(via, delayed->work.func, &delayed->work), 0);
}

static void queue_tasklet(u8 via, void *const *args)
{
	struct tasklet_struct *tasklet = args[0];
	void *arg = tasklet->use_callback ? tasklet : (void *)tasklet->data;

	if (traced_runs & BIT(via))
		queue(kft_waiter_of(via, tasklet, tasklet->func), 0);
	else
		queue(kft_waiter_by_callback(via, tasklet->func, arg), 0);
}

static void queue_task_work(u8 via, void *const *args)
{
	struct callback_head *work = args[0];

	queue(kft_waiter_by_callback(via, work->func, work), 0);
}

static void queue_rcu(u8 via, void *const *args)
{
	queue(kft_waiter_by_callback(via, args[1], args[0]), 0);
}

/* A call on the caller's own CPU is no hand-off. */
static void queue_call(unsigned int cpu, const void *func, const void *info)
{
	struct kft_waiter waiter = kft_waiter_by_callback(KFT_VIA_SMP_CALL, func, info);

	waiter.channel = kft_call_channel(waiter.func, cpu);
	if (cpu < nr_cpu_ids && cpu != raw_smp_processor_id() && cpu_online(cpu))
		queue(waiter, 0);
}

static void queue_single_call(u8 via, void *const *args)
{
	queue_call((unsigned long)args[0], args[1], args[2]);
}

static void queue_async_call(u8 via, void *const *args)
{
	const call_single_data_t *call = args[1];

	queue_call((unsigned long)args[0], call->func, call->info);
}

/* If a function picks among the CPUs, nothing tells which of them will get the call. */
static void queue_many_calls(u8 via, void *const *args)
{
	const struct cpumask *cpus = args[0];
	unsigned int cpu;

	for (cpu = 0; !args[4] && cpu < nr_cpu_ids; cpu++)
		if (cpumask_test_cpu(cpu, cpus))
			queue_call(cpu, args[1], args[2]);
}

static struct hooked queuers[] = {
	{ "queue_work_on", join_work, KFT_VIA_WORKQUEUE, 2 },
	{ "queue_work_node", join_work, KFT_VIA_WORKQUEUE, 2 },
	{ "queue_delayed_work_on", join_delayed_work, KFT_VIA_WORKQUEUE, 2 },
	{ "kthread_queue_work", queue_kthread_work, KFT_VIA_KTHREAD_WORK, 1 },
	{ "kthread_delayed_work_timer_fn", queue_due_kthread_work, KFT_VIA_KTHREAD_WORK },
	{ "__tasklet_schedule", queue_tasklet, KFT_VIA_TASKLET },
	{ "__tasklet_hi_schedule", queue_tasklet, KFT_VIA_TASKLET },
	{ "call_rcu", queue_rcu, KFT_VIA_RCU },
	{ "call_rcu_hurry", queue_rcu, KFT_VIA_RCU },
	{ "call_srcu", queue_rcu, KFT_VIA_RCU, 1 },
	{ "smp_call_function_single", queue_single_call, KFT_VIA_SMP_CALL },
	{ "smp_call_function_single_async", queue_async_call, KFT_VIA_SMP_CALL },
	{ "smp_call_function_many_cond", queue_many_calls, KFT_VIA_SMP_CALL },
	{}
};

/* A delayed work item begins with its plain one, and its timer has a tracepoint. */
static void cancel_work_item(u8 via, void *const *args)
{
	struct kft_waiter waiter = kft_waiter_of(via, args[0], NULL);

	if (kft_may_be_waiting(args[0]))
		kft_follow_cancel(&waiter, KFT_WITHDRAW);
}

/* Without tracepoints, nothing would purge a withdrawn item when someone else queues it. */
static void cancel_kthread_work(u8 via, void *const *args)
{
	struct kthread_work *work = args[0];
	struct kft_waiter waiter = kft_waiter_by_callback(via, work->func, work);

	if (traced_runs & BIT(via))
		cancel_work_item(via, args);
	else
		kft_follow_cancel(&waiter, KFT_REMOVE);
}

/* These matter whoever calls them. Task work replaces any that was cancelled unseen. */
static struct hooked cancellers[] = {
	{ "task_work_add", queue_task_work, KFT_VIA_TASK_WORK, 1 },
	{ "cancel_work", cancel_work_item, KFT_VIA_WORKQUEUE },
	{ "cancel_work_sync", cancel_work_item, KFT_VIA_WORKQUEUE },
	{ "cancel_delayed_work", cancel_work_item, KFT_VIA_WORKQUEUE },
	{ "cancel_delayed_work_sync", cancel_work_item, KFT_VIA_WORKQUEUE },
	{ "disable_work", cancel_work_item, KFT_VIA_WORKQUEUE },
	{ "disable_work_sync", cancel_work_item, KFT_VIA_WORKQUEUE },
	{ "disable_delayed_work", cancel_work_item, KFT_VIA_WORKQUEUE },
	{ "disable_delayed_work_sync", cancel_work_item, KFT_VIA_WORKQUEUE },
	{ "mod_delayed_work_on", cancel_work_item, KFT_VIA_WORKQUEUE, 2 },
	{ "kthread_cancel_work_sync", cancel_kthread_work, KFT_VIA_KTHREAD_WORK },
	{ "kthread_cancel_delayed_work_sync", cancel_kthread_work, KFT_VIA_KTHREAD_WORK },
	{ "kthread_mod_delayed_work", cancel_kthread_work, KFT_VIA_KTHREAD_WORK, 1 },
	{}
};

static noinline void handle(unsigned long ip, const struct hooked *row, struct ftrace_regs *fregs)
{
	struct kft_call call = kft_call_from_ftrace(fregs, 0);
	void *args[KFT_ARG_REGS];
	unsigned int i;

	while (row->name && row->ip != ip)
		row++;
	for (i = 0; i < KFT_ARG_REGS; i++)
		args[i] = (void *)call.regs[kft_arg_reg(i)];
	if (row->name)
		row->handle(row->via, args + row->first_arg);
}

static void on_queue(unsigned long ip, unsigned long caller, struct ftrace_ops *ops,
		     struct ftrace_regs *fregs)
{
	if (kft_may_be_in_request())
		handle(ip, queuers, fregs);
}

static void on_cancel(unsigned long ip, unsigned long caller, struct ftrace_ops *ops,
		      struct ftrace_regs *fregs)
{
	if (atomic_read(&kft_handoff_stats.waiting) || kft_may_be_in_request())
		handle(ip, cancellers, fregs);
}

static struct {
	struct hooked *rows;
	ftrace_func_t callback;
	struct ftrace_ops ops;
	bool registered;
} groups[] = { { queuers, on_queue }, { cancellers, on_cancel } };

static unsigned long site_of(const struct hooked *row)
{
	struct kft_symbol *symbol = kft_kernel_function(row->name);
	int offset = kft_symbol_site(symbol);

	return offset < 0 ? 0 : symbol->address + offset;
}

bool kft_queueing_is_seen(unsigned int via)
{
	const struct hooked *row;
	unsigned int i;

	for (i = 0; i < ARRAY_SIZE(groups); i++)
		for (row = groups[i].rows; row->name; row++)
			if (row->via == via && site_of(row))
				return true;
	return false;
}

static int hook(struct hooked *row, ftrace_func_t callback, struct ftrace_ops *ops)
{
	int err = 0, found = 0;

	*ops = (struct ftrace_ops){ .func = callback, .flags = KFT_OPS_FL_REGS };
	for (; row->name && !err; row++) {
		/* Where cross-CPU calls have tracepoints, one of those shows the queueing. */
		row->ip = BIT(row->via) & traced_runs & BIT(KFT_VIA_SMP_CALL) ? 0 : site_of(row);
		if (row->ip)
			err = ftrace_set_filter_ip(ops, row->ip, 0, 0);
		found |= !!row->ip;
	}
	/* To ftrace an empty filter means every function. */
	err = err ?: found ? kft_ftrace_register(ops) : -ENOENT;
	if (err)
		ftrace_free_filter(ops);
	return err;
}

int kft_queueing_hook(unsigned int runs)
{
	unsigned int i;
	int err = 0;

	traced_runs = runs;
	for (i = 0; i < ARRAY_SIZE(groups) && !err; i++) {
		if (!groups[i].registered)
			err = hook(groups[i].rows, groups[i].callback, &groups[i].ops);
		groups[i].registered = !err;
	}
	if (err)
		kft_queueing_unhook();
	return err;
}

void kft_queueing_unhook(void)
{
	unsigned int i;

	for (i = 0; i < ARRAY_SIZE(groups); i++)
		if (groups[i].registered)
			groups[i].registered = kft_ftrace_unregister(&groups[i].ops);
}
