/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What happens at the return of a hooked call: its EXIT is recorded, and it is popped from its
 * scope. Everything here runs with preemption off. @result has the two return registers, and
 * @state is the traced code's.
 */
#ifndef KFT_PROBE_RETURN_H
#define KFT_PROBE_RETURN_H

#include "nesting.h"

/* Under these flags, a return takes the slow path. The others concern only entries. */
#define KFT_SLOW_RETURNS \
	(KFT_NOT_RECORDING | BIT(KFT_SLOW_AFTER) | BIT(KFT_SLOW_CALL_LIMIT) | \
	 BIT(KFT_SLOW_FORCED) | BIT(KFT_SLOW_PERF))

/* The data of a wrapped call that fetches nothing at its return. */
static __always_inline void kft_wrapped_return_data(struct kft_return_data *data,
						    const struct kft_open_call *open,
						    enum kft_hook hook, unsigned long frame_addr)
{
	data->func = KFT_TEXT_BASE + (s32)open->entry.func;
	data->ticks = open->ticks;
	data->frame_addr = frame_addr;
	data->nesting = hook == KFT_HOOK_FAST ? open->entry.nesting :
			open->call_flags << 16 | (u16)open->entry.nesting;
}

/*
 * The fast path for the call at @frame_addr. None of KFT_SLOW_RETURNS may be set, and @level is
 * that of @state. @path is KFT_PATH_WRAP or KFT_PATH_HOOK, and the second writes any context
 * record that is needed. For the first, kft_ring_is_entered() must be false.
 *
 * It handles a call that is on top of its scope with the constant @hook. For KFT_HOOK_STUB, that
 * must be a plain tail call. @kept is the kretprobe's data, with KFT_RETURN_PLAIN, or else NULL.
 */
static __always_inline enum kft_outcome
kft_return_fast(enum kft_path path, enum kft_hook hook, unsigned long frame_addr,
		const struct kft_return_data *kept, const unsigned long *result, u32 state,
		unsigned long level)
{
	struct kft_scope *scope = kft_scope_cached(level);
	struct kft_writer writer = { .state = state };
	struct kft_return_data data;
	struct kft_reservation res;
	struct kft_open_call *top;
	bool reserved = true;

	if (unlikely(scope->task != current))
		return KFT_RETRY;
	if (path == KFT_PATH_WRAP)
		kft_enter_unused(&writer, scope->nest);
	else if (unlikely(!kft_enter_outermost(&writer, scope->nest)))
		return KFT_RETRY;
	top = scope->top;
	if (unlikely(top->frame != frame_addr - hook ||
		     (hook == KFT_HOOK_STUB && top->flags != KFT_PLAIN_TAIL)))
		return KFT_LEAVE_AND_RETRY;
	/* If the call has renamed its task, KFT_PATH_WRAP leaves it to the next entry to say so. */
	if (path == KFT_PATH_HOOK)
		reserved = kft_reserve(&writer, KFT_EXIT_SIZE, &res);
	else if (unlikely(!kft_reserve_begin(writer.cpu, true, &res) ||
			  !kft_reserve_span(writer.cpu, kft_lpos_span(KFT_EXIT_SIZE), &res)))
		return KFT_LEAVE_AND_RETRY;

	scope->top--;
	if (hook == KFT_HOOK_FAST)
		local64_inc(&writer.cpu->wrapped_returns);
	if (hook != KFT_HOOK_KRETPROBE) {
		kft_wrapped_return_data(&data, top, hook, frame_addr);
		kept = &data;
	}
	if (likely(reserved))
		kft_put_exit(path, &writer, kept, result, &res);
	if (path == KFT_PATH_WRAP) {
		kft_leave_at(&writer, res.end);
	} else {
		kft_unname_if_filtered(&writer);
		kft_leave(&writer);
	}
	return KFT_DONE;
}

/*
 * Tries KFT_PATH_HOOK for the calls that have returned into the stub. If this returns false,
 * the slow path must follow.
 */
bool kft_stub_return_fast(unsigned long frame_addr, const unsigned long *result, u16 state);

/* This ignores a call that is in no scope, such as one that an earlier kftrace.ko has wrapped. */
void kft_stub_return_slow(unsigned long frame_addr, const unsigned long *result, u16 state);

/* The kretprobe reports every return here. */
void kft_kretprobe_returned(const struct kft_return_data *data, const unsigned long *result,
			    u16 state);

#endif /* KFT_PROBE_RETURN_H */
