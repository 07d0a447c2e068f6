/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What the handlers of every kind of return hook do: try the fast path of probe/call.h, and
 * fall back to the slow one. The file of each kind includes this, and so gets a fast path
 * that is compiled for its own way of passing registers.
 *
 * The functions that return an int give the kernel's answer: 0 to have the return hooked.
 */
#ifndef KFT_HOOKS_RETURN_HANDLERS_H
#define KFT_HOOKS_RETURN_HANDLERS_H

#include "calibrate.h"
#include "probe/call.h"

/* The including file defines these two. @regs is what the kernel gave to its handler. */
static __always_inline struct kft_call call_from_handler(void *regs, unsigned long caller);

/* Whether the kernel has missed calls that are not yet counted as lost. */
static __always_inline bool has_new_misses(const struct kft_return_hook *hook);

/* Whether the traced code's state is 0, leaving aside whether interrupts are off. */
static __always_inline bool handler_is_plain(const struct kft_handler_context *context)
{
	return kft_preempt_is(context->plain) && !kft_migration_disabled();
}

static __always_inline u16 handler_state(const struct kft_handler_context *context)
{
	return handler_is_plain(context) ? kft_irq_state() :
	       kft_state_under(context->held, context->locks);
}

static noinline int count_filtered_task(const struct kft_return_hook *hook, unsigned long ip)
{
	kft_filtered_task(hook, ip);
	return 1;
}

static noinline int slow_call(struct kft_return_hook *hook, unsigned long ip, unsigned long caller,
			      void *regs, struct kft_return_data *pending, u32 state)
{
	struct kft_call call = call_from_handler(regs, caller);

	return !kft_slow_hooked_call(hook, ip, &call, state, pending);
}

static noinline int leave_and_retry_call(struct kft_return_hook *hook, unsigned long ip,
					 unsigned long caller, void *regs,
					 struct kft_return_data *pending, u32 state)
{
	kft_leave_for_retry();
	return slow_call(hook, ip, caller, regs, pending, state);
}

static __always_inline int fast_call(struct kft_return_hook *hook, unsigned long ip,
				     unsigned long caller, void *regs,
				     struct kft_return_data *pending, unsigned long slow_flags,
				     u32 state)
{
	struct kft_call call = call_from_handler(regs, caller);
	struct kft_writer writer = { .state = state };
	struct kft_probe probe = { ip, &call, &writer, slow_flags, hook, pending };
	enum kft_outcome outcome = unlikely(has_new_misses(hook)) ? KFT_RETRY :
				   kft_probe_call(KFT_PATH_GRAPH, &probe);

	switch (outcome) {
	case KFT_RETRY:
		return slow_call(hook, probe.ip, caller, regs, pending, state);
	case KFT_LEAVE_AND_RETRY:
		return leave_and_retry_call(hook, probe.ip, caller, regs, pending, state);
	case KFT_HOOK_RETURN:
		return 0;
	default:
		return 1;
	}
}

static noinline int handle_call(struct kft_return_hook *hook, unsigned long ip,
				unsigned long caller, void *regs, struct kft_return_data *pending,
				u32 state)
{
	return fast_call(hook, ip, caller, regs, pending, kft_slow_flags(), state);
}

/* The same for a state of 0. This commonest case gets a form in which the flags are 0 too. */
static __always_inline int handle_plain_call(struct kft_return_hook *hook, unsigned long ip,
					     unsigned long caller, void *regs,
					     struct kft_return_data *pending)
{
	if (unlikely(kft_slow_flags()))
		return handle_call(hook, ip, caller, regs, pending, 0);
	return fast_call(hook, ip, caller, regs, pending, 0, 0);
}

static noinline void leave_and_retry_return(const struct kft_return_data *pending,
					    const unsigned long *regs, u16 state)
{
	kft_leave_for_retry();
	kft_slow_return(pending, regs, state);
}

static __always_inline void handle_return(const struct kft_return_data *pending, void *regs,
					  u16 state)
{
	const unsigned long *words = call_from_handler(regs, 0).regs;
	enum kft_outcome outcome = unlikely(has_new_misses(pending->hook)) ? KFT_RETRY :
				   kft_probe_return(KFT_PATH_GRAPH, pending, words, state);

	if (outcome == KFT_RETRY)
		kft_slow_return(pending, words, state);
	else if (outcome == KFT_LEAVE_AND_RETRY)
		leave_and_retry_return(pending, words, state);
}

#endif /* KFT_HOOKS_RETURN_HANDLERS_H */
