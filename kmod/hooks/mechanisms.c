// SPDX-License-Identifier: GPL-2.0
/* What the tracepoints and kprobes here miss is left to queueing.c and probe/handoff_sites.c. */
#include <linux/interrupt.h>
#include <linux/kprobes.h>
#include <linux/kthread.h>

#include "follow.h"
#include "mechanisms.h"
#include "queueing.h"
#include "tracepoints.h"

struct pool_workqueue;

/* The last hrtimer of ours to have run on this CPU, in a softirq and in a hard interrupt. */
static DEFINE_PER_CPU(struct { const void *timer; u64 id; }, last_hrtimers[2]);

#define last_hrtimer	last_hrtimers[!!hardirq_count()]

static noinline void queue(u8 via, const void *object, const void *func, u64 parent)
{
	struct kft_waiter waiter = kft_waiter_of(via, object, func);

	kft_follow_queue(&waiter, KFT_FROM_TRACEPOINT, parent);
}

/* Someone else may be queueing an object that we still take to be ours. */
static __always_inline bool may_concern_us(const void *object)
{
	return kft_may_be_in_request() || kft_may_be_waiting(object);
}

static __always_inline void start(u8 via, const void *object)
{
	if (kft_may_be_waiting(object))
		kft_follow_start(via, object);
}

static __always_inline u64 end(u8 via, const void *object)
{
	return !in_task() || kft_task_may_be_in_run() ? kft_follow_end(via, object) : 0;
}

static void cancel(u8 via, const void *object)
{
	struct kft_waiter waiter = kft_waiter_of(via, object, NULL);

	kft_follow_cancel(&waiter, KFT_REMOVE);
}

static void on_work_queued(void *unused, kft_work_cpu cpu, struct pool_workqueue *pool,
			   struct work_struct *work)
{
	if (may_concern_us(work))
		queue(KFT_VIA_WORKQUEUE, work, work->func, 0);
}

static void on_work_start(void *unused, struct work_struct *work)
{
	start(KFT_VIA_WORKQUEUE, work);
}

/* A work item can run in a softirq too. */
static void on_work_end(void *unused, struct work_struct *work, work_func_t func)
{
	end(KFT_VIA_WORKQUEUE, work);
}

static void on_kthread_work_queued(void *unused, struct kthread_worker *worker,
				   struct kthread_work *work)
{
	if (may_concern_us(work))
		queue(KFT_VIA_KTHREAD_WORK, work, work->func, 0);
}

static void on_kthread_work_start(void *unused, struct kthread_work *work)
{
	start(KFT_VIA_KTHREAD_WORK, work);
}

static void on_kthread_work_end(void *unused, struct kthread_work *work, kthread_work_func_t func)
{
	end(KFT_VIA_KTHREAD_WORK, work);
}

/* The timer of a delayed work item goes by the item's function, which says more. */
static void on_timer_queued(void *unused, kft_timer_start_parameters)
{
	if (!may_concern_us(timer))
		return;
	if (timer->function == delayed_work_timer_fn)
		queue(KFT_VIA_TIMER, timer,
		      container_of(timer, struct delayed_work, timer)->work.func, 0);
	else
		queue(KFT_VIA_TIMER, timer, timer->function, 0);
}

/*
 * The kernel also reports a timer as cancelled just before it runs it. If an interrupt really
 * cancels one that is due, it stays in the table until it is armed again.
 */
static void on_timer_cancel(void *unused, struct timer_list *timer)
{
	if (kft_may_be_waiting(timer) &&
	    !(in_serving_softirq() && time_after_eq(jiffies, timer->expires)))
		cancel(KFT_VIA_TIMER, timer);
}

static void on_timer_start(void *unused, struct timer_list *timer, unsigned long clock)
{
	start(KFT_VIA_TIMER, timer);
}

static void on_timer_end(void *unused, struct timer_list *timer)
{
	end(KFT_VIA_TIMER, timer);
}

/* One that returns HRTIMER_RESTART is queued after its run, while it still counts as running. */
static void on_hrtimer_queued(void *unused, kft_hrtimer_start_parameters)
{
	bool restarts = raw_cpu_read(last_hrtimer.timer) == timer && timer->base->running == timer;

	if (restarts || may_concern_us(timer))
		queue(KFT_VIA_HRTIMER, timer, ACCESS_PRIVATE(timer, function),
		      restarts ? raw_cpu_read(last_hrtimer.id) : 0);
}

/* As on_timer_cancel(), though the latest kernels report only real cancellations. */
static void on_hrtimer_cancel(void *unused, struct hrtimer *timer)
{
	if (kft_may_be_waiting(timer) &&
	    (in_task() || hrtimer_get_softexpires(timer) - timer->base->offset >
			  (s64)ktime_get_mono_fast_ns() + NSEC_PER_USEC))
		cancel(KFT_VIA_HRTIMER, timer);
}

static void on_hrtimer_start(void *unused, struct hrtimer *timer, kft_hrtimer_now now)
{
	this_cpu_write(last_hrtimer.timer, NULL);
	start(KFT_VIA_HRTIMER, timer);
}

static void on_hrtimer_end(void *unused, struct hrtimer *timer)
{
	u64 id = end(KFT_VIA_HRTIMER, timer);

	if (id) {
		this_cpu_write(last_hrtimer.id, id);
		this_cpu_write(last_hrtimer.timer, timer);
	}
}

static void on_tasklet_start(void *unused, struct tasklet_struct *tasklet, void *func)
{
	start(KFT_VIA_TASKLET, tasklet);
}

static void on_tasklet_end(void *unused, struct tasklet_struct *tasklet, void *func)
{
	end(KFT_VIA_TASKLET, tasklet);
}

/* Irq work and wake-ups travel on the same queue. */
static void on_call_queued(void *unused, const unsigned int cpu, unsigned long site,
			   smp_call_func_t func, call_single_data_t *call)
{
	unsigned int type = call->node.u_flags & CSD_FLAG_TYPE_MASK;

	if ((type == CSD_TYPE_SYNC || type == CSD_TYPE_ASYNC) && may_concern_us(call))
		queue(KFT_VIA_SMP_CALL, call, func, 0);
}

static void on_call_start(void *unused, smp_call_func_t func, call_single_data_t *call)
{
	start(KFT_VIA_SMP_CALL, call);
}

static void on_call_end(void *unused, smp_call_func_t func, call_single_data_t *call)
{
	end(KFT_VIA_SMP_CALL, call);
}

/* The code of irq work has neither a tracepoint nor ftrace sites. */
static int on_irq_work_queued(struct kprobe *probe, struct pt_regs *regs)
{
	struct irq_work *work = (void *)kft_call_from_regs(regs, 0).regs[kft_arg_reg(0)];
	struct kft_waiter waiter = kft_waiter_by_callback(KFT_VIA_IRQ_WORK, work->func, work);
	bool pending = atomic_read(&work->node.a_flags) & IRQ_WORK_PENDING;

	kft_follow_queue_in_trap(&waiter, pending ? KFT_WAS_PENDING : 0, regs);
	return 0;
}

/* Having this keeps the kprobe a breakpoint, as kft_trap_state() needs. */
static void after_step(struct kprobe *probe, struct pt_regs *regs, unsigned long flags)
{
}

static struct kprobe irq_work_probes[2], *kprobes[] = { irq_work_probes, irq_work_probes + 1 };
static bool has_kprobes;

static int attach_kprobes(void)
{
	int err;

	irq_work_probes[0] = (struct kprobe){
		.symbol_name = "irq_work_queue", .pre_handler = on_irq_work_queued,
		.post_handler = after_step,
	};
	irq_work_probes[1] = irq_work_probes[0];
	irq_work_probes[1].symbol_name = "irq_work_queue_on";
	err = register_kprobes(kprobes, ARRAY_SIZE(kprobes));
	has_kprobes = !err;
	return IS_ENABLED(CONFIG_KPROBES) ? err : 0;
}

/* For each mechanism: the end of a run, its start, the queueing, and the cancelling. */
static const struct kft_tracepoint tracepoints[KFT_VIA_LINK][5] = {
	[KFT_VIA_WORKQUEUE] = {
		{ "workqueue_execute_end", on_work_end },
		{ "workqueue_execute_start", on_work_start },
		{ "workqueue_queue_work", on_work_queued },
	},
	[KFT_VIA_KTHREAD_WORK] = {
		{ "sched_kthread_work_execute_end", on_kthread_work_end },
		{ "sched_kthread_work_execute_start", on_kthread_work_start },
		{ "sched_kthread_work_queue_work", on_kthread_work_queued },
	},
	[KFT_VIA_TIMER] = {
		{ "timer_expire_exit", on_timer_end },
		{ "timer_expire_entry", on_timer_start },
		{ "timer_start", on_timer_queued },
		{ "timer_cancel", on_timer_cancel },
	},
	[KFT_VIA_HRTIMER] = {
		{ "hrtimer_expire_exit", on_hrtimer_end },
		{ "hrtimer_expire_entry", on_hrtimer_start },
		{ "hrtimer_start", on_hrtimer_queued },
		{ "hrtimer_cancel", on_hrtimer_cancel },
	},
	[KFT_VIA_TASKLET] = {
		{ "tasklet_exit", on_tasklet_end },
		{ "tasklet_entry", on_tasklet_start },
	},
	[KFT_VIA_SMP_CALL] = {
		{ "csd_function_exit", on_call_end },
		{ "csd_function_entry", on_call_start },
		{ "csd_queue_cpu", on_call_queued },
	},
};

static unsigned int attached;	/* a bit for each row */
static bool started;

static bool has_tracepoints(unsigned int via)
{
	return tracepoints[via][0].name && kft_tracepoint_exists(tracepoints[via][0].name);
}

static void detach(void)
{
	if (has_kprobes)
		unregister_kprobes(kprobes, ARRAY_SIZE(kprobes));
	has_kprobes = false;
	kft_queueing_unhook();
	for (; attached; attached &= attached - 1)
		kft_tracepoints_remove(tracepoints[__ffs(attached)]);
	tracepoint_synchronize_unregister();
	kft_waiting_free();
}

int kft_mechanisms_start(void)
{
	unsigned int via;
	int err;

	if (started)
		return 0;
	kft_follow_init();
	err = kft_waiting_alloc();
	for (via = 0; via < KFT_VIA_LINK && !err; via++) {
		if (!has_tracepoints(via))
			continue;
		err = kft_tracepoints_attach(tracepoints[via]);
		attached |= err ? 0 : BIT(via);
	}
	err = err ?: kft_queueing_hook(attached) ?: attach_kprobes();
	if (err)
		detach();
	started = !err;
	return err;
}

void kft_mechanisms_stop(void)
{
	if (started)
		detach();
	started = false;
}

static bool can_follow(unsigned int via)
{
	if (via == KFT_VIA_IRQ_WORK)
		return IS_ENABLED(CONFIG_KPROBES);
	if (has_tracepoints(via) && tracepoints[via][2].name)
		return true;
	/* The hooks on the functions that queue a work item see only what was pending. */
	return via != KFT_VIA_WORKQUEUE && kft_queueing_is_seen(via);
}

void kft_mechanisms_show(struct seq_file *out)
{
	unsigned int via;

	for (via = 0; via < KFT_VIA_LINK; via++)
		seq_printf(out, "%s %s\n", kft_via_name(via),
			   !can_follow(via) ? "no" : has_tracepoints(via) ? "tracepoint" : "callback");
}
