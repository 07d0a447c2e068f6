/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The interface between the parts of the x86-64 unwinder. x86_orc.c or x86_frames.c, whichever
 * suits the kernel, has the fast path. x86_unwind.c has the slow path, and x86_bpf.c steps over
 * BPF's frames for it.
 */
#ifndef KFT_ARCH_X86_WALK_H
#define KFT_ARCH_X86_WALK_H

#include <asm/unwind.h>

#include "jit.h"
#include "recursion.h"

/* The fast path takes this many steps between two checks for room in the stack's buffer. */
#define KFT_WALK_UNROLL	8

/* Every position on one stack fits the position bits, so the fast path needs no mask. */
static_assert(THREAD_SIZE / sizeof(long) <= KFT_POSITION_MASK + 1);

/*
 * Sets *@last to the position, relative to @sp, of the task's outermost return address, which
 * lies just under its user registers. Returns false if @sp is not on the task's stack.
 */
static __always_inline bool kft_last_position(unsigned long sp, unsigned long *last)
{
	unsigned long top = (unsigned long)task_pt_regs(current) - sizeof(long);

	*last = (top - sp) / sizeof(long);
	return *last <= (top - (unsigned long)task_stack_page(current)) / sizeof(long);
}

/* The true return address at @slot, or 0 if another tracer has hooked it. */
static __always_inline unsigned long kft_return_at(struct kft_hooked_cursor *hooked,
						   unsigned long *slot)
{
	unsigned long address = READ_ONCE_NOCHECK(*slot);

	return kft_is_trampoline(address) ? kft_hooked_caller(hooked, (unsigned long)slot) :
					    address;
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

/* The start of the symbol around @address, or NULL. It must run under kft_recursion_block(). */
void *kft_function_start(unsigned long address);

/*
 * Steps over a frame that has no pt_regs, if it is BPF's, and sets *@frame to what a stack
 * shows for it, or to 0 for nothing. Otherwise returns false and leaves @state alone. It must
 * run under kft_recursion_block().
 */
bool kft_bpf_step(struct unwind_state *state, u64 *frame, unsigned long origin);

/* The slow path, to which kft_walk() leaves any stack that it cannot follow. */
enum kft_walker kft_walk_slow(const struct kft_call *call, struct kft_stack *stack);

/*
 * Does the work of unwind_next_frame() at the frame of an ordinary call, which has no pt_regs.
 * At any other frame, returns false and leaves @state alone.
 */
bool kft_own_step(struct unwind_state *state, struct kft_hooked_cursor *hooked);

#ifdef CONFIG_UNWINDER_ORC
/* Prepares the fast path for the frame at @state, which has pt_regs. */
void kft_learn_interrupted(const struct unwind_state *state);
#else
static inline void kft_learn_interrupted(const struct unwind_state *state) { }
#endif

#endif /* KFT_ARCH_X86_WALK_H */
