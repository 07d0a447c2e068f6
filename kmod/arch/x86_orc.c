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

/* What the fast path knows. It begins on the task's or the interrupt stack. */
struct walk {
	const unsigned long *slots;	/* positions on the present stack count from here */
	unsigned long last;		/* the highest position on the present stack */
	unsigned long end;		/* the same on the task's stack, and otherwise too high */
	u64 *frame;			/* the frame that was stored last */
	const u64 *bp_frame;		/* the outermost frame at which bp is known */
	unsigned long bp;
	bool has_stepped;		/* @bp is no longer the call's own */
	struct kft_walk_inputs *inputs;	/* NULL, as a constant, unless they are being noted */
};

#define NO_POSITION	ULONG_MAX

/* Every word of the stack that the walk depends on must be read with this. */
static __always_inline unsigned long peek(const struct walk *walk, const void *at)
{
	struct kft_walk_inputs *inputs = walk->inputs;
	unsigned long value = *(const unsigned long *)at;

	if (inputs && inputs->count++ < KFT_WALK_INPUTS_MAX) {
		inputs->words[inputs->count - 1].at = at;
		inputs->words[inputs->count - 1].value = value;
	}
	return value;
}

/* The stack pointer with which the function of @frame called the next one in. */
static __always_inline unsigned long sp_at(const struct walk *walk, const u64 *frame)
{
	return (unsigned long)&walk->slots[(u16)*frame + 1UL];
}

/* The position of the return address under @top. A misaligned one comes out far too high. */
static __always_inline unsigned long position_under(const struct walk *walk, unsigned long top)
{
	return ror64(top - (unsigned long)(walk->slots + 1), 3);
}

/*
 * Few frames are based on bp, so the fast path does not track it. Its value at the present frame
 * is the one that the nearest function further in has saved. Returns 0 if that is not known.
 */
static __always_inline unsigned long recover_bp(const struct walk *walk)
{
	const u64 *frame;

	for (frame = walk->frame; frame != walk->bp_frame; frame--) {
		u64 step = kft_find_step(kft_frame_ip(frame[-1]));

		if (likely(STEP_SAVED(step)))
			return peek(walk, (void *)sp_at(walk, frame) - STEP_SAVED(step));
		if (!step)
			return 0;
	}
	if (walk->inputs && !walk->has_stepped)
		walk->inputs->uses_fp = true;
	return walk->bp;
}

/* Notes bp at the next frame: what @step has saved under @top, or else @bp. */
static __always_inline void note_bp(struct walk *walk, u64 step, unsigned long top,
				    unsigned long bp)
{
	walk->bp = STEP_SAVED(step) ? peek(walk, (void *)top - STEP_SAVED(step)) : bp;
	walk->has_stepped = true;
	walk->bp_frame = walk->frame + 1;
}

/* As kft_last_position(). The top word of the interrupt stack leads to the task's. */
static __always_inline bool last_irq_position(unsigned long sp, unsigned long *last)
{
	*last = (raw_cpu_read(irq_stack_end) - sp) / sizeof(long) - 2;
	return *last < IRQ_STACK_SIZE / sizeof(long) - 2;
}

/*
 * Each function from here on takes a step from the last frame, and returns the next position.
 *
 * This one leaves the interrupt stack, for the frame whose top is at @top on the task's stack.
 */
static __always_inline unsigned long step_to_task(struct walk *walk, u64 step, unsigned long top)
{
	unsigned long position = position_under(walk, top) & KFT_POSITION_MASK, above;

	/* The margin is for the saved bp. */
	if (walk->end != NO_POSITION || top % sizeof(long) ||
	    !kft_last_position(top - sizeof(long), &above) ||
	    top - (unsigned long)task_stack_page(current) <= U8_MAX)
		return NO_POSITION;
	/* A frame holds its position modulo 2^12, so @slots may move by any multiple of that. */
	walk->slots = (unsigned long *)top - 1 - position;
	walk->last = position + above;
	walk->end = walk->last;
	note_bp(walk, step, top, 0);
	return position;
}

/* Moves out to @top, on the same stack or the task's. @bp is as for note_bp(). */
static __always_inline unsigned long step_out(struct walk *walk, u64 step, unsigned long sp,
					      unsigned long top, unsigned long bp)
{
	unsigned long position = position_under(walk, top);

	if (unlikely(position > walk->last || top <= sp))
		return step_to_task(walk, step, top);
	note_bp(walk, step, top, bp);
	return position;
}

static __always_inline unsigned long step_over_regs(struct walk *walk, struct pt_regs *regs,
						    struct kft_stack *stack)
{
	unsigned long ip, bp, top;
	u64 step;

	if ((unsigned long *)(regs + 1) > &walk->slots[walk->last + 1] || user_mode(regs))
		return NO_POSITION;
	ip = peek(walk, &regs->ip);
	bp = peek(walk, &regs->bp);
	step = kft_find_step(ip + 1);
	if (likely(STEP_KIND(step) == STEP_SP && step))
		top = peek(walk, &regs->sp) + STEP_SIZE(step);
	else if (STEP_KIND(step) == STEP_BP)
		top = bp + 2 * sizeof(long);
	else
		return NO_POSITION;
	stack->first_regs = stack->first_regs ?: regs;
	*++walk->frame = kft_interrupted_frame(ip);
	return step_out(walk, step, (unsigned long)(regs + 1), top, bp);
}

/* The steps that are too rare to be worth their registers in kft_walk(). */
static noinline __no_sanitize_address unsigned long take_rare_step(struct walk *walk, u64 step)
{
	unsigned long sp = sp_at(walk, walk->frame), bp = recover_bp(walk), top;

	if (STEP_KIND(step) == STEP_SP && step)
		return step_out(walk, step, sp, sp + STEP_SIZE(step), bp);
	if (STEP_KIND(step) != STEP_ALIGNED)
		return NO_POSITION;
	top = aligned_top(step, bp, sp, (unsigned long)&walk->slots[walk->last]);
	if (!top)
		return NO_POSITION;
	peek(walk, (void *)bp - STEP_SIZE(step));	/* which aligned_top() has read */
	return step_out(walk, step, sp, top, peek(walk, (void *)bp));
}

/* Takes @step, which kft_frame_sizes does not have. */
static __always_inline unsigned long take_step(struct walk *walk, u64 step, struct kft_stack *stack)
{
	unsigned long sp = sp_at(walk, walk->frame), top, position;
	struct walk copy;

	if (STEP_KIND(step) == STEP_BP) {
		top = recover_bp(walk) + 2 * sizeof(long);
		if (unlikely((u32)step == (u32)kft_stub_return))
			walk->frame--;
		return step_out(walk, step, sp, top, 0);
	}
	if (STEP_KIND(step) == STEP_REGS)
		return step_over_regs(walk, (void *)(sp + STEP_SIZE(step)), stack);
	if (STEP_KIND(step) == STEP_SWITCH)
		return step_to_task(walk, step, peek(walk, (void *)sp) + STEP_SIZE(step));
	copy = *walk;
	position = take_rare_step(&copy, step);
	copy.inputs = walk->inputs;	/* so that the compiler still knows it */
	*walk = copy;
	return position;
}

/* Returns false if the stack needs the slow path. */
static __always_inline bool walk_fast(const struct kft_call *call, struct kft_stack *stack,
				      struct kft_walk_inputs *inputs)
{
	struct walk walk = {
		.slots = (unsigned long *)call->sp,
		.frame = stack->frames,
		.bp_frame = stack->frames,
		.bp = call->fp,
		.inputs = inputs,
	};
	unsigned long address = call->caller, position = 0, i;
	u64 step;

	stack->first_regs = NULL;
	if (kft_last_position(call->sp, &walk.last))
		walk.end = walk.last;
	else if (likely(last_irq_position(call->sp, &walk.last)))
		walk.end = NO_POSITION;
	else
		return false;

	/* A round stores up to KFT_WALK_UNROLL frames, and one more for pt_regs. */
	while (likely(walk.frame < stack->frames + KFT_STACK_MAX_FRAMES - KFT_WALK_UNROLL)) {
#pragma GCC unroll 8
		for (i = 0; i < KFT_WALK_UNROLL; i++) {
			unsigned long index = (u16)address;

			/* Without these, the compiler needs copies. */
			OPTIMIZER_HIDE_VAR(index);
			position += address << KFT_FRAME_ADDRESS_SHIFT;
			*walk.frame = position;
			OPTIMIZER_HIDE_VAR(position);
			/* Another CPU may be storing it, and either value will do. */
			position += data_race(kft_frame_sizes[index]);
			if (unlikely(position > walk.last))
				goto other_step;
			address = peek(&walk, &walk.slots[position]);
			walk.frame++;
		}
		continue;
other_step:
		/* Reading the frame back from memory spares the loop above from keeping it. */
		barrier();
		if ((u16)*walk.frame == walk.end)
			goto done;
		step = kft_find_step(kft_frame_ip(*walk.frame));
		position = take_step(&walk, step, stack);
		if (unlikely(position == NO_POSITION)) {
			if (STEP_KIND(step) == STEP_END)
				goto done;
			break;
		}
		address = peek(&walk, &walk.slots[position]);
		walk.frame++;
	}
	return false;

done:
	/* The outermost address has not been looked up, and may be hooked or unknown. */
	if (unlikely(kft_is_trampoline(kft_frame_ip(*walk.frame)) || !call->caller))
		return false;
	stack->count = walk.frame + 1 - stack->frames;
	stack->flags = 0;
	/* After a change of stack, the positions can have run past their bits. */
	if (unlikely(*walk.frame & BIT(KFT_POSITION_BITS)))
		for (i = 0; i < stack->count; i++)
			stack->frames[i] &= ~BIT(KFT_POSITION_BITS);
	return true;
}

/* KASAN is off in these, because READ_ONCE_NOCHECK() would cost an instruction at each read. */
__no_sanitize_address
enum kft_walker kft_walk(const struct kft_call *call, struct kft_stack *stack)
{
	return walk_fast(call, stack, NULL) ? KFT_WALKER_OWN : kft_walk_slow(call, stack);
}

__no_sanitize_address
void kft_walk_noting_inputs(const struct kft_call *call, struct kft_stack *stack,
			    struct kft_walk_inputs *inputs)
{
	inputs->count = 0;
	inputs->generation = READ_ONCE(kft_steps_generation);
	inputs->uses_fp = false;
	inputs->fp = call->fp;
	if (!walk_fast(call, stack, inputs) || inputs->count > KFT_WALK_INPUTS_MAX)
		inputs->count = 0;
}

/* The words are checked in order. So each is one that a walk would read, and is safe to read. */
__no_sanitize_address
bool kft_walk_would_repeat(const struct kft_walk_inputs *inputs, unsigned long fp)
{
	unsigned long i;

	if (!inputs->count || inputs->generation != READ_ONCE(kft_steps_generation) ||
	    (inputs->uses_fp && inputs->fp != fp))
		return false;
#pragma GCC unroll 4
	for (i = 0; i < inputs->count; i++)
		if (*inputs->words[i].at != inputs->words[i].value)
			return false;
	return true;
}
