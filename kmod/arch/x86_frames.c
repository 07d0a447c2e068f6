// SPDX-License-Identifier: GPL-2.0
/* The fast path of the x86-64 unwinder, for a kernel with frame pointers. */
#include "x86_walk.h"

bool kft_own_step(struct unwind_state *state, struct kft_hooked_cursor *hooked)
{
	unsigned long *last = (unsigned long *)task_pt_regs(current) - 2, *next, address;

	if (state->bp == last) {
		state->stack_info.type = STACK_TYPE_UNKNOWN;
		return true;
	}
	next = state->next_bp ?: (unsigned long *)READ_ONCE_NOCHECK(*state->bp);
	/* An odd frame pointer leads to an interrupt's registers. */
	if ((unsigned long)next % sizeof(long) || next < state->bp + 2 ||
	    !on_stack(&state->stack_info, next, 2 * sizeof(long)))
		return false;
	address = kft_return_at(hooked, next + 1);
	if (!address)
		return false;
	state->next_bp = NULL;
	state->bp = next;
	state->ip = address;
	return true;
}

/* KASAN is off here, because READ_ONCE_NOCHECK() would cost an instruction at each read. */
__no_sanitize_address
enum kft_walker kft_walk(const struct kft_call *call, struct kft_stack *stack)
{
	const unsigned long *slots = (unsigned long *)call->sp;
	unsigned long base = (unsigned long)(slots - 1), fp = call->fp, last, position;
	unsigned long below = 0, i;
	u64 *frame = stack->frames, *kept, *end;

	/* Asking once is cheaper than looking for a trampoline in each frame. */
	if (unlikely(!kft_last_position(call->sp, &last) || !call->caller ||
		     kft_has_hooked_returns()))
		return kft_walk_slow(call, stack);

	*frame++ = call->caller << KFT_FRAME_ADDRESS_SHIFT;
	do {
#pragma GCC unroll 8
		for (i = 0; i < KFT_WALK_UNROLL; i++) {
			/* The rotation makes a misaligned pointer come out far too large. */
			position = ror64(fp - base, 3);
			if (unlikely(position >= last || position <= below))
				goto out;
			below = position;
			fp = slots[position - 1];
			*frame++ = slots[position] << KFT_FRAME_ADDRESS_SHIFT | position;
		}
	} while (frame < stack->frames + KFT_STACK_MAX_FRAMES - KFT_WALK_UNROLL);
	return kft_walk_slow(call, stack);
out:
	if (unlikely(position != last || !last))
		return kft_walk_slow(call, stack);
	*frame++ = slots[last] << KFT_FRAME_ADDRESS_SHIFT | last;
	for (end = frame, kept = frame = stack->frames; frame < end; frame++) {
		/* Behind a BPF trampoline, the chain skips a caller. */
		if (kft_may_be_jit(kft_frame_ip(*frame)))
			return kft_walk_slow(call, stack);
		if (kft_frame_ip(*frame) != kft_stub_return)
			*kept++ = *frame;
	}
	stack->count = kept - stack->frames;
	stack->flags = 0;
	return KFT_WALKER_OWN;
}
