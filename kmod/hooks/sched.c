// SPDX-License-Identifier: GPL-2.0
#include <linux/interrupt.h>

#include "probe/scope_table.h"
#include "probe/task_filter.h"
#include "probe/throttle.h"
#include "probe/trigger.h"
#include "probe/verify.h"
#include "sched.h"
#include "tracepoints.h"

#define SCHED_SIZE	(KFT_EVENT_HEAD_SIZE + sizeof(struct kft_sched))

static bool started;

/* Throttling may drop the stack, but never the event, or a task's time would not add up. */
static bool reserve_with_stack(const struct kft_writer *writer, const struct kft_call *call,
			       struct kft_reservation *res)
{
	struct kft_stack *stack = &kft_scratch(writer)->stack;
	u64 start = 0;
	bool reserved;

	if (writer->state & KFT_STATE_INTERRUPT && kft_throttle_begin(writer->cpu, &start))
		kft_shed_stack(writer->cpu, stack);
	else
		kft_unwind(call, stack);
	reserved = kft_reserve_with_stack(writer, SCHED_SIZE, stack, res);
	if (start)
		kft_throttle_charge(writer->cpu, start);
	return reserved;
}

static noinline __noclone void record(struct kft_sched sched)
{
	struct kft_call call = kft_this_call();
	struct kft_reservation res;
	struct kft_writer writer;

	preempt_disable_notrace();
	if (!(kft_slow_flags() & KFT_NOT_RECORDING) && kft_sites_live()->sched &&
	    kft_enter(&writer)) {
		bool is_wake = sched.what == KFT_SCHED_WAKE;

		writer.state = kft_tracepoint_state();
		if (is_wake ? reserve_with_stack(&writer, &call, &res) :
			      kft_reserve(&writer, SCHED_SIZE, &res)) {
			memcpy(kft_put_event_head(&writer, &res, KFT_REC_SCHED, SCHED_SIZE,
						  is_wake ? kft_frame_addr(&call) : 0),
			       &sched, sizeof(sched));
			kft_trigger_note_event();
		}
		kft_unname_if_filtered(&writer);
		kft_leave(&writer);
	}
	preempt_enable_notrace();
}

/* Whether @task, whose own scope is @scope or NULL, is inside a call or a run. */
static __always_inline bool is_watched(const struct task_struct *task,
				       const struct kft_scope *scope)
{
	/* With PREEMPT_RT, a task can lose its CPU inside a softirq. */
	return unlikely(kft_scope_is_busy(scope)) ||
	       (IS_ENABLED(CONFIG_PREEMPT_RT) &&
		kft_scope_is_busy(kft_scope_of_task(task, KFT_LEVEL_SOFTIRQ)));
}

static noinline void record_switch(bool preempt, struct task_struct *prev,
				   const struct task_struct *next, const struct kft_scope *scope)
{
	struct kft_sched off = { KFT_SCHED_PREEMPT, .tid = prev->pid };

	if (!preempt && task_state_index(prev)) {
		off.what = KFT_SCHED_SLEEP;
		off.flags = (task_state_to_char(prev) == 'D' ? KFT_SLEEP_UNINTERRUPTIBLE : 0) |
			    (prev->in_iowait ? KFT_SLEEP_IOWAIT : 0);
	}
	if (is_watched(prev, raw_cpu_read(kft_task_scope)))
		record(off);
	if (is_watched(next, scope))
		record((struct kft_sched){ KFT_SCHED_RUN, .tid = next->pid });
	kft_task_scope_set(next, scope);
	/* If @prev is traced only during a run, that may be over when it comes back to this CPU. */
	raw_cpu_write(kft_cpus.tid, KFT_NO_TID);
}

static void on_switch(void *unused, kft_switch_parameters)
{
	const struct kft_scope *scope = kft_scope_of_task(next, KFT_LEVEL_TASK);

	if (is_watched(prev, raw_cpu_read(kft_task_scope)) || is_watched(next, scope))
		return record_switch(preempt, prev, next, scope);
	kft_task_scope_set(next, scope);
}

/* Unlike sched_wakeup, this always runs in the waker's context. */
static void on_waking(void *unused, struct task_struct *task)
{
	if (is_watched(task, kft_scope_of_task(task, KFT_LEVEL_TASK)))
		record((struct kft_sched){ KFT_SCHED_WAKE, .tid = task->pid });
}

/* What it has interrupted stands still, so the answer is the same at both ends of a handler. */
static __always_inline void on_handler(u8 what, u8 level)
{
	if (kft_scope_is_busy(this_cpu_read(kft_task_scope)) ||
	    (level == KFT_LEVEL_IRQ && unlikely(in_serving_softirq()) &&
	     kft_scope_is_busy(kft_scope_find(KFT_LEVEL_SOFTIRQ))))
		record((struct kft_sched){ what, level, .tid = current->pid });
}

static void on_softirq_entry(void *unused, unsigned int vector)
{
	on_handler(KFT_SCHED_IRQ_ENTER, KFT_LEVEL_SOFTIRQ);
}

static void on_softirq_exit(void *unused, unsigned int vector)
{
	on_handler(KFT_SCHED_IRQ_LEAVE, KFT_LEVEL_SOFTIRQ);
}

static void on_vector_entry(void *unused, int vector)
{
	on_handler(KFT_SCHED_IRQ_ENTER, KFT_LEVEL_IRQ);
}

static void on_vector_exit(void *unused, int vector)
{
	on_handler(KFT_SCHED_IRQ_LEAVE, KFT_LEVEL_IRQ);
}

/* A driver can also call a handler from a task, for an interrupt behind its own. */
static void on_irq_entry(void *unused, int irq, struct irqaction *action)
{
	if (hardirq_count())
		on_vector_entry(unused, irq);
}

static void on_irq_exit(void *unused, int irq, struct irqaction *action, int result)
{
	if (hardirq_count())
		on_vector_exit(unused, irq);
}

static const struct kft_tracepoint tracepoints[] = {
	{ "sched_switch", on_switch },
	{ "sched_waking", on_waking },
	{ "softirq_exit", on_softirq_exit },
	{ "softirq_entry", on_softirq_entry },
	{ "irq_handler_exit", on_irq_exit },
	{ "irq_handler_entry", on_irq_entry },
	/* Interrupts of the CPU itself have tracepoints of their own on x86-64. */
	{ "local_timer_exit", on_vector_exit, true },
	{ "local_timer_entry", on_vector_entry, true },
	{ "reschedule_exit", on_vector_exit, true },
	{ "reschedule_entry", on_vector_entry, true },
	{ "call_function_exit", on_vector_exit, true },
	{ "call_function_entry", on_vector_entry, true },
	{ "call_function_single_exit", on_vector_exit, true },
	{ "call_function_single_entry", on_vector_entry, true },
	{ "irq_work_exit", on_vector_exit, true },
	{ "irq_work_entry", on_vector_entry, true },
	{ "x86_platform_ipi_exit", on_vector_exit, true },
	{ "x86_platform_ipi_entry", on_vector_entry, true },
	{ "thermal_apic_exit", on_vector_exit, true },
	{ "thermal_apic_entry", on_vector_entry, true },
	{}
};

static void note_task_scope(void *unused)
{
	kft_task_scope_set(current, kft_scope_of_task(current, KFT_LEVEL_TASK));
}

int kft_sched_start(void)
{
	int err;

	if (started)
		return 0;
	/* A CPU that is offline keeps what it had when these hooks were last on. */
	kft_task_scopes_forget();
	err = kft_tracepoints_attach(tracepoints);
	if (!err)
		on_each_cpu(note_task_scope, NULL, 1);
	started = !err;
	return err;
}

void kft_sched_stop(void)
{
	if (started)
		kft_tracepoints_detach(tracepoints);
	started = false;
}
