// SPDX-License-Identifier: GPL-2.0
/*
 * A cache in front of the ORC unwinder: for each return address, how to step
 * to the next. The ORC tables are private and their format changes, so a step
 * is learnt by watching the kernel's unwinder take it.
 */
#include <linux/hash.h>
#include <asm/unwind.h>

#include "../cpu.h"

/*
 * A step is one word, so that it needs no lock. The low half is the return
 * address (all text is in the top 2 GiB). Then come 16 bits of frame size, 8 of
 * how far below the frame's top bp was saved (0 if it was not), and the kind.
 */
enum step_kind {
	STEP_SP,	/* the frame's top is sp + size */
	STEP_BP,	/* the frame's top is bp + 16, as under alloca() */
	STEP_REGS,	/* an entry's pt_regs are at sp + size */
	STEP_END,
	STEP_KERNEL,	/* none of these */
};

#define STEP(kind, size, saved)	((u64)(kind) << 56 | (u64)(saved) << 48 | (u64)(size) << 32)
#define STEP_KIND(step)		((step) >> 56)
#define STEP_SAVED(step)	((u8)((step) >> 48))
#define STEP_SIZE(step)		((u16)((step) >> 32))

#define CACHE_BITS	13
#define CACHE_WAYS	4

static u64 cache[1 << CACHE_BITS][CACHE_WAYS];

void kft_unwind_forget(void)
{
	unsigned int set, way;

	for (set = 0; set < ARRAY_SIZE(cache); set++)
		for (way = 0; way < CACHE_WAYS; way++)
			WRITE_ONCE(cache[set][way], 0);
}

static void take_step(struct unwind_state *state, struct pt_regs *regs, unsigned long address,
		      unsigned long sp, unsigned long bp)
{
	*regs = (struct pt_regs){ .ip = address - 1, .sp = sp, .bp = bp, .cs = __KERNEL_CS };
	unwind_start(state, current, regs, NULL);
}

#define DECOY_WORDS	16	/* more than a prologue can push */
#define DECOY_TAG	0x6b667400UL

/*
 * One real step does not show which register the frame hangs on, nor which of
 * several equal words was bp. So take it again over a frame of numbered words,
 * laid out so that the two registers would put its top in different places.
 */
static u64 dissect(struct unwind_state *state, struct pt_regs *regs, unsigned long address,
		   unsigned long size)
{
	unsigned long decoy[DECOY_WORDS + 2], top = (unsigned long)&decoy[DECOY_WORDS];
	unsigned long saved = 0, i;

	for (i = 0; i < ARRAY_SIZE(decoy); i++)
		decoy[i] = DECOY_TAG + i;
	if (!kft_on_task_stack(top - size))
		return 0;
	take_step(state, regs, address, top - size, top);
	if (unwind_done(state) || unwind_error(state))
		return STEP(STEP_KERNEL, 0, 0);

	if (state->bp != top) {
		i = state->bp - DECOY_TAG;
		if (i >= ARRAY_SIZE(decoy) || (unsigned long)&decoy[i] >= state->sp)
			return STEP(STEP_KERNEL, 0, 0);
		saved = state->sp - (unsigned long)&decoy[i];
	}
	if (state->sp == top)
		return STEP(STEP_SP, size, saved);
	if (state->sp == top + 2 * sizeof(long))
		return STEP(STEP_BP, 0, saved);
	return STEP(STEP_KERNEL, 0, 0);
}

/* Returns 0 for a step that must not be remembered. */
static u64 learn(unsigned long address, unsigned long sp, unsigned long bp)
{
	struct unwind_state state;
	struct pt_regs regs;

	take_step(&state, &regs, address, sp, bp);
	/* Generated code has no ORC data, and no notice is given when it goes. */
	if (unwind_error(&state))
		return 0;
	if (unwind_done(&state))
		return STEP(STEP_END, 0, 0);
	if (state.regs) {
		if (state.regs != task_pt_regs(current))
			return 0;
		return STEP(STEP_REGS, (unsigned long)state.regs - sp, 0);
	}
	if (state.sp <= sp || !kft_on_task_stack(state.sp))
		return STEP(STEP_KERNEL, 0, 0);
	return dissect(&state, &regs, address, state.sp - sp);
}

static noinline u64 find_step(struct kft_cpu *cpu, u64 *set, unsigned long address,
			      unsigned long sp, unsigned long bp)
{
	unsigned int way;
	u64 step;
	u8 outer;

	if (address != (unsigned long)(s32)address || kft_is_trampoline(address))
		return STEP(STEP_KERNEL, 0, 0);
	for (way = 0; way < CACHE_WAYS; way++) {
		step = READ_ONCE(set[way]);
		if ((u32)step == (u32)address)
			return step;
		if (!step)
			break;
	}

	outer = kft_callout_begin(cpu);
	step = learn(address, sp, bp);
	kft_callout_end(cpu, outer);
	if (!step)
		return STEP(STEP_KERNEL, 0, 0);
	step |= (u32)address;
	if (way == CACHE_WAYS)
		way = kft_arch_ticks() / 64 % CACHE_WAYS;
	WRITE_ONCE(set[way], step);
	return step;
}

bool kft_orc_walk(struct kft_cpu *cpu, const struct kft_call *call, struct kft_stack *stack)
{
	unsigned long end = (unsigned long)task_pt_regs(current);
	unsigned long address = call->caller, sp = call->sp + sizeof(long), bp = call->fp;
	unsigned long origin = sp;	/* like sp, one word above the place */
	u64 *frame = stack->frames, step;

	for (;;) {
		u64 *set = cache[hash_32(address, CACHE_BITS)];
		unsigned long top;

		*frame++ = kft_frame(address, sp, origin);
		step = READ_ONCE(set[0]);
		if (unlikely((unsigned long)(s32)step != address))
			step = find_step(cpu, set, address, sp, bp);

		if (likely(STEP_KIND(step) == STEP_SP))
			top = sp + STEP_SIZE(step);
		else if (STEP_KIND(step) == STEP_BP)
			top = bp + 2 * sizeof(long);
		else
			break;
		if (unlikely(top <= sp || top > end ||
			     frame == stack->frames + KFT_STACK_MAX_FRAMES))
			return false;
		sp = top;
		if (STEP_SAVED(step))
			bp = READ_ONCE_NOCHECK(*(unsigned long *)(top - STEP_SAVED(step)));
		address = READ_ONCE_NOCHECK(*((unsigned long *)top - 1));
	}
	stack->count = frame - stack->frames;
	stack->flags = 0;
	return STEP_KIND(step) == STEP_END ||
	       (STEP_KIND(step) == STEP_REGS && sp + STEP_SIZE(step) == end);
}
