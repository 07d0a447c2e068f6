// SPDX-License-Identifier: GPL-2.0
/*
 * A cache in front of the ORC unwinder: for each return address, how to step
 * to the next. The ORC tables are private and their format changes, so a step
 * is learnt by watching the kernel's unwinder take it.
 */
#include <linux/hash.h>

#include "x86_walk.h"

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
	STEP_ALIGNED,	/* the frame's top is stored at bp - size, and the outer bp at bp */
	STEP_KERNEL,	/* none of these */
};

#define STEP(kind, size, saved)	((u64)(kind) << 56 | (u64)(saved) << 48 | (u64)(size) << 32)
#define STEP_KIND(step)		((step) >> 56)
#define STEP_SAVED(step)	((u8)((step) >> 48))
#define STEP_SIZE(step)		((u16)((step) >> 32))

#define CACHE_BITS	13
#define CACHE_WAYS	4

static u64 cache[1 << CACHE_BITS][CACHE_WAYS];

/*
 * The STEP_SP steps again, by the low bits of the address, as a frame would hold
 * them: the address above the size in words. An exclusive or with the address
 * leaves the size, or else a number that is too large for any stack.
 */
static u64 sizes[U16_MAX + 1];

void kft_unwind_forget(void)
{
	unsigned int set, way;

	for (set = 0; set < ARRAY_SIZE(cache); set++)
		for (way = 0; way < CACHE_WAYS; way++)
			WRITE_ONCE(cache[set][way], 0);
	for (set = 0; set < ARRAY_SIZE(sizes); set++)
		WRITE_ONCE(sizes[set], 0);
}

static void take_step(struct unwind_state *state, struct pt_regs *regs, unsigned long address,
		      unsigned long sp, unsigned long bp)
{
	*regs = (struct pt_regs){ .ip = address - 1, .sp = sp, .bp = bp, .cs = __KERNEL_CS };
	unwind_start(state, current, regs, NULL);
}

/* As far down as a step can place bp. The kernel's trampolines save it about 20 words down. */
#define DECOY_WORDS	(U8_MAX / sizeof(long) - 2)
#define DECOY_TAG	0x6b667400UL
#define DECOY_MARK	(DECOY_TAG - 1)

/*
 * One real step does not show which register the frame hangs on, nor which of
 * several equal words was bp. So take it again over a frame of numbered words,
 * laid out so that the two registers would put its top in different places.
 * This is not inlined, so that @state and @regs lie above that frame.
 */
static noinline u64 dissect(struct unwind_state *state, struct pt_regs *regs, unsigned long address,
			    unsigned long size, struct stack_info *own_stack)
{
	unsigned long decoy[DECOY_WORDS + 2], top = (unsigned long)&decoy[DECOY_WORDS];
	unsigned long saved = 0, i;

	for (i = 0; i < ARRAY_SIZE(decoy); i++)
		decoy[i] = DECOY_TAG + i;
	if (!on_stack(own_stack, (void *)(top - size), size))
		return 0;
	take_step(state, regs, address, top - size, top);
	if (unwind_done(state) || unwind_error(state))
		return STEP(STEP_KERNEL, 0, 0);

	if (state->bp != top) {
		i = state->bp - DECOY_TAG;
		if (i >= ARRAY_SIZE(decoy) || (unsigned long)&decoy[i] >= state->sp)
			return STEP(STEP_KERNEL, 0, 0);
		saved = state->sp - (unsigned long)&decoy[i];
		decoy[i] = DECOY_MARK;
	}
	/*
	 * A frame that saves bp below the decoy takes whatever lies there, which may
	 * look like any of the above. So change the supposed source, and see bp follow.
	 */
	take_step(state, regs, address, top - size, saved ? top : DECOY_MARK);
	if (unwind_done(state) || state->bp != DECOY_MARK)
		return STEP(STEP_KERNEL, 0, 0);

	if (state->sp == top)
		return STEP(STEP_SP, size, saved);
	if (state->sp == top + 2 * sizeof(long))
		return STEP(STEP_BP, 0, saved);
	return STEP(STEP_KERNEL, 0, 0);
}

#define ALIGNED_WORDS	8	/* more than are pushed between bp and the frame's top */

/* A function that aligns its stack keeps the old sp. Each word under bp offers another. */
static u64 dissect_aligned(struct unwind_state *state, struct pt_regs *regs, unsigned long address)
{
	unsigned long decoy[2 * ALIGNED_WORDS + 3] = {}, *bp = &decoy[ALIGNED_WORDS], i;

	*bp = DECOY_TAG;
	for (i = 1; i <= ALIGNED_WORDS; i++)
		*(bp - i) = (unsigned long)(bp + 2 + i);
	take_step(state, regs, address, (unsigned long)decoy, (unsigned long)bp);
	if (!unwind_done(state) && !unwind_error(state) && state->bp == DECOY_TAG)
		for (i = 1; i <= ALIGNED_WORDS; i++)
			if (state->sp == *(bp - i))
				return STEP(STEP_ALIGNED, i * sizeof(long), 0);
	return STEP(STEP_KERNEL, 0, 0);
}

/* The stack that we run on, which the frame being learnt need not be on. */
static struct stack_info find_own_stack(struct unwind_state *state, struct pt_regs *regs)
{
	unsigned long decoy = 0;

	/* With an ip of 0, the step only pops a word. */
	take_step(state, regs, 1, (unsigned long)&decoy, 0);
	return state->stack_info;
}

/* Inside a callout. Returns 0 for a step that must not be remembered. */
static u64 learn(struct unwind_state *at)
{
	struct stack_info own_stack;
	struct unwind_state state;
	struct pt_regs regs;
	unsigned long size;
	u64 step;

	take_step(&state, &regs, at->ip, at->sp, at->bp);
	/* Generated code mostly has no ORC data. */
	if (unwind_error(&state))
		return 0;
	if (unwind_done(&state))
		return STEP(STEP_END, 0, 0);
	if (state.regs) {
		size = (unsigned long)state.regs - at->sp;
		return size <= U8_MAX ? STEP(STEP_REGS, size, 0) : STEP(STEP_KERNEL, 0, 0);
	}
	if (state.signal || state.sp <= at->sp ||
	    !on_stack(&at->stack_info, (void *)at->sp, state.sp - at->sp))
		return STEP(STEP_KERNEL, 0, 0);
	size = state.sp - at->sp;
	own_stack = find_own_stack(&state, &regs);
	step = dissect(&state, &regs, at->ip, size, &own_stack);
	/* Linux 7.3 unwinds BPF's code by its frame pointer, and gives no notice when it goes. */
	if (STEP_KIND(step) == STEP_BP && kft_may_be_jit(at->ip))
		return 0;
	return STEP_KIND(step) == STEP_KERNEL ? dissect_aligned(&state, &regs, at->ip) : step;
}

static noinline u64 learn_and_keep(struct unwind_state *at)
{
	unsigned long address = at->ip;
	u64 *set = cache[hash_32(address, CACHE_BITS)], step;
	unsigned int way = 0;

	step = address == (unsigned long)(s32)address ? learn(at) : 0;
	if (!step)
		return STEP(STEP_KERNEL, 0, 0);
	step |= (u32)address;
	while (way < CACHE_WAYS && READ_ONCE(set[way]))
		way++;
	if (way == CACHE_WAYS)
		way = kft_arch_ticks() / 64 % CACHE_WAYS;
	WRITE_ONCE(set[way], step);
	if (STEP_KIND(step) == STEP_SP)
		WRITE_ONCE(sizes[(u16)address],
			   address << KFT_FRAME_ADDRESS_SHIFT | STEP_SIZE(step) / sizeof(long));
	return step;
}

/* Returns 0 for a step that is not known. */
static __always_inline u64 find_step(unsigned long address)
{
	const u64 *set = cache[hash_32(address, CACHE_BITS)];
	unsigned int way;

#pragma GCC unroll 4
	for (way = 0; way < CACHE_WAYS; way++) {
		u64 step = READ_ONCE(set[way]);

		if (likely((unsigned long)(s32)step == address))
			return step;
	}
	return 0;
}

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
	step = find_step(state->ip) ?: learn_and_keep(state);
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

/* What bp was at one frame of a quick walk. */
struct known_bp {
	const u64 *frame;
	unsigned long value;
};

/*
 * Few frames hang on bp, so the quick walk does not follow it. Its value at @frame
 * is what the nearest function further in has saved. Returns 0 if that is not known.
 */
static __always_inline unsigned long recover_bp(const struct kft_call *call,
						const struct known_bp *known, const u64 *frame)
{
	for (; frame != known->frame; frame--) {
		u64 step = find_step(kft_frame_ip(frame[-1]));
		unsigned long top = call->sp + ((u16)*frame + 1UL) * sizeof(long);

		if (likely(STEP_SAVED(step)))
			return READ_ONCE_NOCHECK(*(unsigned long *)(top - STEP_SAVED(step)));
		if (!step)
			return 0;
	}
	return known->value;
}

/* READ_ONCE_NOCHECK() would cost an instruction each time. */
__no_sanitize_address
enum kft_walker kft_walk(const struct kft_call *call, struct kft_stack *stack)
{
	const unsigned long *slots = (unsigned long *)call->sp;
	unsigned long address = call->caller, position = 0, last, from, bp, top, i;
	struct known_bp known = { stack->frames, call->fp };
	u64 *frame = stack->frames, step;

	if (unlikely(!kft_last_position(call, &last)))
		return kft_careful_walk(call, stack);

	while (likely(frame <= stack->frames + KFT_STACK_MAX_FRAMES - KFT_RUN)) {
#pragma GCC unroll 8
		for (i = 0; i < KFT_RUN; i++) {
			u64 size = READ_ONCE(sizes[(u16)address]);

			/* Or the compiler shifts first, and needs a copy. */
			OPTIMIZER_HIDE_VAR(address);
			address <<= KFT_FRAME_ADDRESS_SHIFT;
			*frame = address + position;
			position += address ^ size;
			if (unlikely(position > last))
				goto other_step;
			address = slots[position];
			frame++;
		}
		continue;
other_step:
		/* Reading the frame back keeps the steps above from saving it. */
		barrier();
		from = (u16)*frame;
		step = find_step(kft_frame_ip(*frame));
		if (STEP_KIND(step) == STEP_BP) {
			top = recover_bp(call, &known, frame) + 2 * sizeof(long);
			position = ror64(top - (unsigned long)(slots + 1), 3);
		} else if (STEP_KIND(step) == STEP_SP) {
			position = from + STEP_SIZE(step) / sizeof(long);
		} else if (unlikely(STEP_KIND(step) == STEP_ALIGNED)) {
			bp = recover_bp(call, &known, frame);
			top = aligned_top(step, bp, (unsigned long)&slots[from + 1],
					  (unsigned long)&slots[last]);
			if (!top)
				break;
			known = (struct known_bp){ frame + 1, *(unsigned long *)bp };
			position = ror64(top - (unsigned long)(slots + 1), 3);
		} else {
			if (!is_last_step(step, (unsigned long)&slots[from + 1]))
				break;
			stack->count = frame + 1 - stack->frames;
			stack->flags = 0;
			return KFT_WALKER_OWN;
		}
		if (unlikely(position <= from || position > last))
			break;
		address = slots[position];
		frame++;
	}
	return kft_careful_walk(call, stack);
}
