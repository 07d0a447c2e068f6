/* SPDX-License-Identifier: GPL-2.0 */
/* What x86_unwind.c shares with x86_bpf.c, and with x86_orc.c or x86_frames.c. */
#ifndef KFT_ARCH_X86_WALK_H
#define KFT_ARCH_X86_WALK_H

#include <asm/unwind.h>

#include "jit.h"
#include "recursion.h"

/* A quick walk takes this many steps between two looks at the room that is left. */
#define KFT_RUN		8

/* Positions on one stack need no mask. */
static_assert(THREAD_SIZE / sizeof(long) <= KFT_POSITION_MASK + 1);

/*
 * Every task's outermost return address lies just under its user registers. Gives
 * that position, as seen from @call; false if @call is on another stack.
 */
static __always_inline bool kft_last_position(const struct kft_call *call, unsigned long *last)
{
	unsigned long top = (unsigned long)task_pt_regs(current) - sizeof(long);

	*last = (top - call->sp) / sizeof(long);
	return *last <= (top - (unsigned long)task_stack_page(current)) / sizeof(long);
}

/* The return address at @slot, or 0 if only the kernel knows it. */
static __always_inline unsigned long kft_return_at(struct kft_hooked_cursor *hooked, unsigned long *slot)
{
	unsigned long address = READ_ONCE_NOCHECK(*slot);

	return kft_is_trampoline(address) ?
	       kft_hooked_caller(hooked, (unsigned long)slot) : address;
}

/* Where on the stack state->ip was found. */
static inline unsigned long kft_return_slot(const struct unwind_state *state)
{
#ifdef CONFIG_UNWINDER_ORC
	return state->sp - sizeof(long);
#else
	return (unsigned long)(state->bp + 1);
#endif
}

/* Leaves @state at the return address of @call. @regs is scratch. */
void kft_start_at_caller(struct unwind_state *state, struct pt_regs *regs,
			 const struct kft_call *call);

/* The start of the symbol around @address, or NULL. Inside a callout. */
void *kft_function_start(unsigned long address);

/*
 * Steps over a frame without registers if it is BPF's, and sets *@frame to what a stack shows
 * for it, or to 0. Otherwise returns false and leaves @state alone. Inside a callout.
 */
bool kft_bpf_step(struct unwind_state *state, u64 *frame, unsigned long origin);

/* The walk for all that kft_walk() cannot do at full speed. */
enum kft_walker kft_careful_walk(const struct kft_call *call,
				 struct kft_stack *stack);

/*
 * Stands in for unwind_next_frame() at a frame without registers, if that is an
 * ordinary call's. Otherwise returns false and leaves @state alone.
 */
bool kft_own_step(struct unwind_state *state, struct kft_hooked_cursor *hooked);

#endif /* KFT_ARCH_X86_WALK_H */
