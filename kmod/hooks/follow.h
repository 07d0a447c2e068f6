/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What the hooks in mechanisms.c and queueing.c do when the kernel queues, runs or cancels an
 * object. Most objects belong to no request, so the frequent hooks first make one of the cheap
 * tests here or in probe/waiting.h. The functions can be called in any context, while
 * kft_sched_start() is in force.
 */
#ifndef KFT_HOOKS_FOLLOW_H
#define KFT_HOOKS_FOLLOW_H

#include "probe/scope_table.h"
#include "probe/waiting.h"

/* False means that the running code is not part of a request. */
static __always_inline bool kft_may_be_in_request(void)
{
	return unlikely(!in_task() || kft_scope_is_busy(this_cpu_read(kft_task_scope)));
}

/* False means that the current task, leaving its interrupts aside, is in no run. */
static __always_inline bool kft_task_may_be_in_run(void)
{
	const struct kft_scope *scope = this_cpu_read(kft_task_scope);

	return scope && unlikely(READ_ONCE(scope->nr_runs));
}

/* For an object whose run a tracepoint shows. */
static inline struct kft_waiter kft_waiter_of(u8 via, const void *object, const void *func)
{
	return (struct kft_waiter){
		.key = (unsigned long)object, .channel = via, .func = (unsigned long)func,
		.via = via,
	};
}

/* For an object whose run is the call of @func with @arg first. */
static inline struct kft_waiter kft_waiter_by_callback(u8 via, const void *func, const void *arg)
{
	struct kft_waiter waiter = kft_waiter_of(via, arg, func);

	waiter.channel = waiter.func;
	waiter.by_callback = true;
	return waiter;
}

/* The flags of kft_follow_queue(). */
#define KFT_FROM_TRACEPOINT	BIT(0)	/* and not from an ftrace callback */
#define KFT_WAS_PENDING		BIT(1)	/* the kernel will leave the object where it is */

/* The object is being queued, by anyone. @parent is as for kft_handoff_requeue(). */
void kft_follow_queue(struct kft_waiter *waiter, unsigned int flags, u64 parent);

/* The same in the handler of a kprobe at a function's entry. */
void kft_follow_queue_in_trap(struct kft_waiter *waiter, unsigned int flags,
			      const struct pt_regs *regs);

/* These two are for the tracepoints around a callback. The second returns the run's id, or 0. */
void kft_follow_start(u8 via, const void *object);
u64 kft_follow_end(u8 via, const void *object);

/* @action is KFT_REMOVE, or KFT_WITHDRAW if an ftrace callback has seen a tracepoint's object. */
void kft_follow_cancel(struct kft_waiter *waiter, enum kft_waiting_action action);

/* Looks up the callbacks that are never followed. Needs kft_config_lock. */
void kft_follow_init(void);

#endif /* KFT_HOOKS_FOLLOW_H */
