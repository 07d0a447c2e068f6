// SPDX-License-Identifier: GPL-2.0
/* The fast path of the x86-64 unwinder for a kernel with ORC, which takes the cached steps. */
#include "x86_orc_steps.h"

/* The kernel does not export this, so it is noted when its unwinder first finds that stack. */
static DEFINE_PER_CPU(unsigned long, irq_stack_end);

static __always_inline bool is_last_step(u64 step, unsigned long sp)
{
	return (STEP_KIND(step) == STEP_REGS &&
		sp + STEP_SIZE(step) == (unsigned long)task_pt_regs(current)) ||
	       STEP_KIND(step) == STEP_END;
}

/* The top of a STEP_ALIGNED frame that lies between @sp and @end, or 0. */
static __always_inline unsigned long aligned_top(u64 step, unsigned long bp, unsigned long sp,
						 unsigned long end)
{
	if (bp < sp + STEP_SIZE(step) || bp > end - sizeof(long))
		return 0;
	return READ_ONCE_NOCHECK(*(unsigned long *)(bp - STEP_SIZE(step)));
}

bool kft_own_step(struct unwind_state *state, struct kft_hooked_cursor *hooked)
{
	unsigned long sp = state->sp, top, address;
	u64 step;

	/* Only the kernel can look up the bounds of another stack. */
	if (state->signal || sp <= (unsigned long)state->stack_info.begin ||
	    sp > (unsigned long)state->stack_info.end)
		return false;
	if (state->stack_info.type == STACK_TYPE_IRQ)
		raw_cpu_write(irq_stack_end, (unsigned long)state->stack_info.end);
	step = kft_find_step(state->ip) ?: kft_learn_step(state);
	if (STEP_KIND(step) == STEP_SP) {
		top = sp + STEP_SIZE(step);
	} else if (STEP_KIND(step) == STEP_BP) {
		top = state->bp + 2 * sizeof(long);
	} else if (STEP_KIND(step) == STEP_ALIGNED) {
		top = aligned_top(step, state->bp, sp, (unsigned long)state->stack_info.end);
	} else {
		if (!is_last_step(step, sp))
			return false;
		state->stack_info.type = STACK_TYPE_UNKNOWN;
		return true;
	}
	if (top <= sp || top > (unsigned long)state->stack_info.end)
		return false;
	address = kft_return_at(hooked, (unsigned long *)top - 1);
	if (!address)
		return false;
	if (STEP_SAVED(step))
		state->bp = READ_ONCE_NOCHECK(*(unsigned long *)(top - STEP_SAVED(step)));
	else if (STEP_KIND(step) == STEP_ALIGNED)
		state->bp = READ_ONCE_NOCHECK(*(unsigned long *)state->bp);
	state->sp = top;
	state->ip = address;
	return true;
}

/* Where the fast path stands. It begins on the task's or the interrupt stack. */
struct walk {
	const unsigned long *slots;	/* positions on the present stack count from here */
	unsigned long position;		/* of the return address that belongs in @frame */
	unsigned long last;		/* the highest position on the present stack */
	u64 *frame;
	const u64 *bp_frame;		/* the outermost frame at which bp is known */
	unsigned long bp;
};

/*
 * Few frames are based on bp, so the fast path does not track it. Its value at the present frame
 * is the one that the nearest function further in has saved. Returns 0 if that is not known.
 */
static __always_inline unsigned long recover_bp(const struct walk *walk)
{
	const u64 *frame;

	for (frame = walk->frame; frame != walk->bp_frame; frame--) {
		u64 step = kft_find_step(kft_frame_ip(frame[-1]));
		unsigned long top = (unsigned long)&walk->slots[(u16)*frame + 1UL];

		if (likely(STEP_SAVED(step)))
			return READ_ONCE_NOCHECK(*(unsigned long *)(top - STEP_SAVED(step)));
		if (!step)
			return 0;
	}
	return walk->bp;
}

/* As kft_last_position(). The top word of the interrupt stack leads to the task's. */
static __always_inline bool last_irq_position(unsigned long sp, unsigned long *last)
{
	*last = (raw_cpu_read(irq_stack_end) - sp) / sizeof(long) - 2;
	return *last < IRQ_STACK_SIZE / sizeof(long) - 2;
}

/*
 * Moves on to the return address under @top, after @step from the frame at @sp. Returns false
 * unless that is further out on the same stack, or leads from another stack to the task's.
 */
static __always_inline bool move_to(struct walk *walk, unsigned long top, unsigned long sp, u64 step)
{
	unsigned long slot = top - sizeof(long);

	walk->position = ror64(slot - (unsigned long)walk->slots, 3);
	if (likely(slot >= sp && walk->position <= walk->last))
		return true;
	if (slot % sizeof(long) || kft_on_task_stack(sp) ||
	    !kft_on_task_stack(top - STEP_SAVED(step)) || !kft_last_position(slot, &walk->last))
		return false;
	/* A frame holds its position modulo 2^12, so @slots may move by any multiple of that. */
	walk->position &= KFT_POSITION_MASK;
	walk->slots = (unsigned long *)slot - walk->position;
	walk->last += walk->position;
	return true;
}

/*
 * Takes a step that kft_frame_sizes does not have, from the frame that has just been stored.
 * Returns 1 if the walk goes on, 0 at the end of the stack, and -1 if it needs the slow path.
 */
static __always_inline int take_other_step(struct walk *walk, struct kft_stack *stack,
					   const struct pt_regs **first_regs)
{
	unsigned long address = kft_frame_ip(*walk->frame), top, bp = 0;
	unsigned long sp = (unsigned long)&walk->slots[(u16)*walk->frame + 1UL];
	u64 step = kft_find_step(address);

	if (STEP_KIND(step) == STEP_BP) {
		top = recover_bp(walk) + 2 * sizeof(long);
		walk->frame -= address == kft_stub_return;
	} else if (is_last_step(step, sp)) {
		return 0;
	} else if (STEP_KIND(step) == STEP_REGS) {
		struct pt_regs *regs = (void *)(sp + STEP_SIZE(step));

		if ((unsigned long *)(regs + 1) > &walk->slots[walk->last + 1] || user_mode(regs) ||
		    walk->frame == &stack->frames[KFT_STACK_MAX_FRAMES - 1])
			return -1;
		*first_regs = *first_regs ?: regs;
		*++walk->frame = kft_interrupted_frame(regs->ip);
		step = kft_find_step(regs->ip + 1);
		bp = regs->bp;
		if (!step || STEP_KIND(step) > STEP_BP)
			return -1;
		top = STEP_KIND(step) == STEP_SP ? regs->sp + STEP_SIZE(step) :
						   bp + 2 * sizeof(long);
	} else if (STEP_KIND(step) == STEP_ALIGNED) {
		bp = recover_bp(walk);
		top = aligned_top(step, bp, sp, (unsigned long)&walk->slots[walk->last]);
		if (!top)
			return -1;
		bp = *(unsigned long *)bp;
	} else if (STEP_KIND(step) == STEP_SWITCH || (STEP_KIND(step) == STEP_SP && step)) {
		top = (STEP_KIND(step) == STEP_SP ? sp : *(unsigned long *)sp) + STEP_SIZE(step);
		bp = STEP_SAVED(step) ? 0 : recover_bp(walk);
	} else {
		return -1;
	}

	if (unlikely(!move_to(walk, top, sp, step)))
		return -1;
	walk->bp = STEP_SAVED(step) ? *(unsigned long *)(top - STEP_SAVED(step)) : bp;
	walk->bp_frame = ++walk->frame;
	return 1;
}

/* KASAN is off here, because READ_ONCE_NOCHECK() would cost an instruction at each read. */
__no_sanitize_address
enum kft_walker kft_walk(const struct kft_call *call, struct kft_stack *stack)
{
	struct walk walk = {
		.slots = (unsigned long *)call->sp,
		.frame = stack->frames,
		.bp_frame = stack->frames,
		.bp = call->fp,
	};
	const struct pt_regs *first_regs = NULL;
	unsigned long address = call->caller, i;
	int more = 1;

	if (!kft_last_position(call->sp, &walk.last) &&
	    unlikely(!last_irq_position(call->sp, &walk.last)))
		return kft_walk_slow(call, stack);

	while (likely(walk.frame <= stack->frames + KFT_STACK_MAX_FRAMES - KFT_WALK_UNROLL)) {
#pragma GCC unroll 8
		for (i = 0; i < KFT_WALK_UNROLL; i++) {
			u64 size = READ_ONCE(kft_frame_sizes[(u16)address]);

			/* Without this, the compiler shifts first and needs a copy. */
			OPTIMIZER_HIDE_VAR(address);
			address <<= KFT_FRAME_ADDRESS_SHIFT;
			*walk.frame = address + walk.position;
			walk.position += address ^ size;
			if (unlikely(walk.position > walk.last))
				goto other_step;
			address = walk.slots[walk.position];
			walk.frame++;
		}
		continue;
other_step:
		/* Reading the frame back from memory spares the loop above from keeping it. */
		barrier();
		more = take_other_step(&walk, stack, &first_regs);
		if (more <= 0)
			break;
		address = walk.slots[walk.position];
	}
	if (unlikely(more))
		return kft_walk_slow(call, stack);

	stack->count = walk.frame + 1 - stack->frames;
	stack->flags = 0;
	stack->first_regs = first_regs;
	/* After a change of stack, the positions can have run past their bits. */
	if (unlikely(*walk.frame & BIT(KFT_POSITION_BITS)))
		for (i = 0; i < stack->count; i++)
			stack->frames[i] &= ~BIT(KFT_POSITION_BITS);
	return KFT_WALKER_OWN;
}
