// SPDX-License-Identifier: GPL-2.0
#include <linux/module.h>

#include "follow.h"
#include "probe/handoff.h"
#include "probe/nesting.h"
#include "symbols/images.h"
#include "tracepoints.h"

/*
 * Whoever happens to sleep or to wake a task sets these off, though they do nothing for its
 * request. Those that end a sleep are shown as its waker instead.
 */
static const char *const housekeeping[] = {
	"hrtimer_wakeup", "process_timeout", "wakeme_after_rcu",
	"tick_nohz_handler", "tick_nohz_highres_handler", "tick_sched_timer", "hrtick",
	"hrtick_start", "__hrtick_start", "dl_task_timer", "inactive_task_timer",
	"sched_rt_period_timer", "sched_cfs_period_timer", "sched_cfs_slack_timer",
	"__cfsb_csd_unthrottle", "nohz_csd_func", "nohz_full_kick_func", "rto_push_irq_work_func",
	"sugov_irq_work", "dbs_irq_work", "psi_avgs_work", "poll_timer_fn", "task_numa_work",
	"task_mm_cid_work", "task_cache_work", "rcu_preempt_deferred_qs_handler",
	"do_nocb_deferred_wakeup_timer", "idle_worker_timeout", "rb_wake_up_waiters",
	"delayed_put_task_struct", "thread_stack_free_rcu", "__mmdrop_delayed",
	/* All requests of a block device share this timer, and the first to come arms it. */
	"blk_rq_timed_out_timer",
};

static unsigned long housekeepers[ARRAY_SIZE(housekeeping)];

void kft_follow_init(void)
{
	unsigned int i;

	for (i = 0; i < ARRAY_SIZE(housekeeping); i++) {
		const struct kft_symbol *symbol = kft_kernel_function(housekeeping[i]);

		housekeepers[i] = symbol ? symbol->address : 0;
	}
}

static bool is_housekeeping(unsigned long func)
{
	unsigned int i;

	for (i = 0; i < ARRAY_SIZE(housekeepers); i++)
		if (func == housekeepers[i])
			return true;
	return within_module(func, THIS_MODULE);
}

/* Needs preemption off. Returns false if nothing is being recorded. */
static bool enter(struct kft_writer *writer, bool from_tracepoint)
{
	if (kft_slow_flags() & KFT_NOT_RECORDING || !kft_enter(writer))
		return false;
	writer->state = from_tracepoint ? kft_tracepoint_state() : kft_state();
	return true;
}

static void leave(const struct kft_writer *writer)
{
	kft_unname_if_filtered(writer);
	kft_leave(writer);
}

/* The scope of the code that makes @call if that is part of a request, and otherwise NULL. */
static const struct kft_scope *request_scope(const struct kft_writer *writer,
					     const struct kft_call *call)
{
	unsigned int level = kft_state_level(writer->state);
	const struct kft_scope *scope;

	if (!level && (writer->nest || kft_call_is_irq_code(writer, *call)))
		level = KFT_LEVEL_IRQ;
	scope = kft_scope_find(level);
	return scope && (kft_scope_in_run(scope) ||
			 scope->root_depth < kft_scope_open_depth(scope, call)) ? scope : NULL;
}

/*
 * If an object is queued while the table still has it, it is either just about to run, or has been
 * cancelled unseen. The second can happen only to these.
 */
#define UNSEEN_CANCELS	(BIT(KFT_VIA_TIMER) | BIT(KFT_VIA_HRTIMER) | BIT(KFT_VIA_TASK_WORK))

static void queue(const struct kft_writer *writer, const struct kft_call *call,
		  struct kft_waiter *waiter, unsigned int flags, u64 parent)
{
	const struct kft_scope *scope = parent ? kft_scope_find(kft_state_level(writer->state)) :
						 request_scope(writer, call);
	struct kft_waiter old = *waiter;

	if (!(flags & KFT_WAS_PENDING)) {
		if (BIT(waiter->via) & UNSEEN_CANCELS)
			kft_handoff_replace(writer, waiter);
		else
			kft_waiting_find(&old, KFT_PURGE);
	}
	if (!scope || is_housekeeping(waiter->func))
		return;
	/* One function that makes a cross-CPU call can call another. */
	if (waiter->via == KFT_VIA_SMP_CALL && waiter->by_callback &&
	    kft_waiting_find(&old, KFT_PEEK))
		return;
	if (!(flags & KFT_WAS_PENDING))
		return kft_handoff_requeue(writer, scope, waiter, parent);
	kft_waiting_find(waiter, KFT_PEEK);
	kft_handoff_join(writer, scope, waiter);
}

noinline __noclone void kft_follow_queue(struct kft_waiter *waiter, unsigned int flags, u64 parent)
{
	struct kft_call call = kft_this_call();
	struct kft_writer writer;

	preempt_disable_notrace();
	if (kft_sites_live()->follow_serial && enter(&writer, flags & KFT_FROM_TRACEPOINT)) {
		queue(&writer, &call, waiter, flags, parent);
		leave(&writer);
	}
	preempt_enable_notrace();
}

void kft_follow_queue_in_trap(struct kft_waiter *waiter, unsigned int flags,
			      const struct pt_regs *regs)
{
	struct kft_call call = kft_call_from_regs(regs, 0);
	struct kft_writer writer;

	preempt_disable_notrace();
	if (kft_sites_live()->follow_serial && enter(&writer, false)) {
		writer.state = kft_trap_state(regs, 1);
		queue(&writer, &call, waiter, flags, 0);
		leave(&writer);
	}
	preempt_enable_notrace();
}

void kft_follow_cancel(struct kft_waiter *waiter, enum kft_waiting_action action)
{
	struct kft_writer writer;

	preempt_disable_notrace();
	if (kft_sites_live()->follow_serial && kft_waiting_find(waiter, action) &&
	    enter(&writer, action == KFT_REMOVE && !waiter->by_callback)) {
		kft_handoff_cancelled(&writer, waiter);
		leave(&writer);
	}
	preempt_enable_notrace();
}

static void start(const struct kft_writer *writer, const struct kft_call *call,
		  const struct kft_waiter *waiter)
{
	unsigned int level = kft_state_level(writer->state);
	struct kft_scope *scope;
	u8 busy_levels;

	if (unlikely(kft_busy_levels(writer) & BIT(level)))
		return kft_lose(writer->cpu, KFT_LOST_NESTED, 1);
	busy_levels = kft_level_hold(writer->cpu, level);
	scope = kft_scope_get(level);
	if (likely(scope))
		kft_scope_prune(scope, call, false);
	if (kft_handoff_start(writer, scope, waiter, false))
		kft_scope_settle(scope, kft_sites_live());
	else
		scope = NULL;
	kft_level_release(writer->cpu, level, busy_levels, scope);
}

noinline __noclone void kft_follow_start(u8 via, const void *object)
{
	struct kft_waiter waiter = { (unsigned long)object, via };
	struct kft_call call = kft_this_call();
	struct kft_writer writer;

	preempt_disable_notrace();
	if (kft_sites_live()->follow_serial && kft_waiting_find(&waiter, KFT_TAKE) &&
	    enter(&writer, true)) {
		start(&writer, &call, &waiter);
		leave(&writer);
	}
	preempt_enable_notrace();
}

/* Ends run number @index of @scope, and any that were left open inside it. */
static void end(struct kft_scope *scope, unsigned int index)
{
	struct kft_cpu *cpu = kft_this_cpu();
	u8 busy_levels = kft_level_hold(cpu, scope->level);
	unsigned int depth = scope->runs[index].depth;
	struct kft_writer writer;
	bool recording = enter(&writer, true);

	while (scope->nr_runs > index)
		kft_handoff_end(recording ? &writer : NULL, scope);
	if (recording)
		leave(&writer);
	/* An inferred callback would seem open again once the next one takes its place. */
	depth = max(depth, kft_scope_open_depth(scope, NULL));
	if (depth < kft_scope_depth(scope))
		kft_scope_close(scope, depth);
	kft_scope_settle(scope, kft_sites_live());
	kft_level_release(cpu, scope->level, busy_levels,
			  kft_task_is_traced(kft_slow_flags()) ? scope : NULL);
}

u64 kft_follow_end(u8 via, const void *object)
{
	struct kft_scope *scope;
	unsigned int i;
	u64 id = 0;

	preempt_disable_notrace();
	scope = kft_scope_if_any(kft_current_level());
	for (i = scope && kft_scope_in_run(scope) ? scope->nr_runs : 0; !id && i--; ) {
		const struct kft_waiter *run = &scope->runs[i].waiter;

		if (run->channel == via && run->key == (unsigned long)object) {
			id = run->id;
			end(scope, i);
		}
	}
	preempt_enable_notrace();
	return id;
}
