// SPDX-License-Identifier: GPL-2.0
/*
 * The fast path of the x86-64 unwinder for a kernel with ORC. It caches, for each return
 * address, the step that leads to the next one. The ORC tables are private and their format
 * changes, so a step is learnt by watching the kernel's unwinder take it.
 */
#include <linux/hash.h>

#include "x86_walk.h"

/*
 * A step is one word, so that the cache needs no lock. The low half is the return address,
 * which is enough since all text is in the top 2 GiB. Above it come 16 bits of frame size, 8
 * bits that say how far below the frame's top bp was saved (0 if it was not), and the kind.
 */
enum step_kind {
	STEP_SP,	/* the frame's top is sp + size */
	STEP_BP,	/* the frame's top is bp + 16, as under alloca() */
	STEP_REGS,	/* an entry's pt_regs are at sp + size */
	STEP_END,	/* the stack ends here */
	STEP_ALIGNED,	/* the frame's top is stored at bp - size, and the outer bp at bp */
	STEP_KERNEL,	/* none of these: the kernel's unwinder must take the step */
};

#define STEP(kind, size, saved)	((u64)(kind) << 56 | (u64)(saved) << 48 | (u64)(size) << 32)
#define STEP_KIND(step)		((step) >> 56)
#define STEP_SAVED(step)	((u8)((step) >> 48))
#define STEP_SIZE(step)		((u16)((step) >> 32))

#define CACHE_BITS	13
#define CACHE_WAYS	4

static u64 cache[1 << CACHE_BITS][CACHE_WAYS];

/*
 * A second, direct-mapped cache of the STEP_SP steps, indexed by the low bits of the address.
 * An entry is laid out as a frame is, with the address above the frame's size in words. An
 * exclusive or with the shifted address leaves the size on a hit, and on a miss a number too
 * large for any stack.
 */
static u64 frame_sizes[U16_MAX + 1];

void kft_unwind_flush_cache(void)
{
	unsigned int set, way;

	for (set = 0; set < ARRAY_SIZE(cache); set++)
		for (way = 0; way < CACHE_WAYS; way++)
			WRITE_ONCE(cache[set][way], 0);
	for (set = 0; set < ARRAY_SIZE(frame_sizes); set++)
		WRITE_ONCE(frame_sizes[set], 0);
}

/* Has the kernel's unwinder take one step from the return address @address, with @sp and @bp. */
static void kernel_step(struct unwind_state *state, struct pt_regs *regs, unsigned long address,
			unsigned long sp, unsigned long bp)
{
	*regs = (struct pt_regs){ .ip = address - 1, .sp = sp, .bp = bp, .cs = __KERNEL_CS };
	unwind_start(state, current, regs, NULL);
}

/*
 * The size of a fake frame, which is as far down as a step can say that bp is saved. The
 * kernel's trampolines save it about 20 words down.
 */
#define FAKE_WORDS	(U8_MAX / sizeof(long) - 2)
#define FAKE_TAG	0x6b667400UL
#define FAKE_BP		(FAKE_TAG - 1)

/*
 * One real step shows neither whether the frame is based on sp or bp, nor from which of several
 * equal words bp was restored. So this takes the step again over a fake frame of numbered
 * words, laid out so that the two registers would put its top at different addresses. It is not
 * inlined, so that @state and @regs lie above the fake frame.
 */
static noinline u64 classify_frame(struct unwind_state *state, struct pt_regs *regs,
				   unsigned long address,
				   unsigned long size, struct stack_info *own_stack)
{
	unsigned long fake[FAKE_WORDS + 2], top = (unsigned long)&fake[FAKE_WORDS];
	unsigned long saved = 0, i;

	for (i = 0; i < ARRAY_SIZE(fake); i++)
		fake[i] = FAKE_TAG + i;
	if (!on_stack(own_stack, (void *)(top - size), size))
		return 0;
	kernel_step(state, regs, address, top - size, top);
	if (unwind_done(state) || unwind_error(state))
		return STEP(STEP_KERNEL, 0, 0);

	if (state->bp != top) {
		i = state->bp - FAKE_TAG;
		if (i >= ARRAY_SIZE(fake) || (unsigned long)&fake[i] >= state->sp)
			return STEP(STEP_KERNEL, 0, 0);
		saved = state->sp - (unsigned long)&fake[i];
		fake[i] = FAKE_BP;
	}
	/*
	 * If the function saves bp below the fake frame, the step read whatever lies there,
	 * which may look like any of the cases above. So change the supposed source of bp, and
	 * check that bp changes with it.
	 */
	kernel_step(state, regs, address, top - size, saved ? top : FAKE_BP);
	if (unwind_done(state) || state->bp != FAKE_BP)
		return STEP(STEP_KERNEL, 0, 0);

	if (state->sp == top)
		return STEP(STEP_SP, size, saved);
	if (state->sp == top + 2 * sizeof(long))
		return STEP(STEP_BP, 0, saved);
	return STEP(STEP_KERNEL, 0, 0);
}

#define ALIGNED_WORDS	8	/* more than are pushed between bp and the frame's top */

/*
 * A function that aligns its stack saves the old sp somewhere under bp. Each word there gets a
 * different value in this fake frame, so the resulting sp shows which one it is.
 */
static u64 classify_aligned(struct unwind_state *state, struct pt_regs *regs, unsigned long address)
{
	unsigned long fake[2 * ALIGNED_WORDS + 3] = {}, *bp = &fake[ALIGNED_WORDS], i;

	*bp = FAKE_TAG;
	for (i = 1; i <= ALIGNED_WORDS; i++)
		*(bp - i) = (unsigned long)(bp + 2 + i);
	kernel_step(state, regs, address, (unsigned long)fake, (unsigned long)bp);
	if (!unwind_done(state) && !unwind_error(state) && state->bp == FAKE_TAG)
		for (i = 1; i <= ALIGNED_WORDS; i++)
			if (state->sp == *(bp - i))
				return STEP(STEP_ALIGNED, i * sizeof(long), 0);
	return STEP(STEP_KERNEL, 0, 0);
}

/* Returns the bounds of the stack that we run on. The frame being learnt may be on another. */
static struct stack_info find_own_stack(struct unwind_state *state, struct pt_regs *regs)
{
	unsigned long fake = 0;

	/* With an ip of 0, the step only pops a word. */
	kernel_step(state, regs, 1, (unsigned long)&fake, 0);
	return state->stack_info;
}

/* Returns the step at @at, or 0 if it must not be cached. It runs under kft_recursion_block(). */
static u64 learn_step(struct unwind_state *at)
{
	struct stack_info own_stack;
	struct unwind_state state;
	struct pt_regs regs;
	unsigned long size;
	u64 step;

	kernel_step(&state, &regs, at->ip, at->sp, at->bp);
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
	step = classify_frame(&state, &regs, at->ip, size, &own_stack);
	/*
	 * Linux 7.3 unwinds BPF's code by its frame pointer. That step is not cached, because
	 * nothing tells us when the code is freed.
	 */
	if (STEP_KIND(step) == STEP_BP && kft_may_be_jit(at->ip))
		return 0;
	return STEP_KIND(step) == STEP_KERNEL ? classify_aligned(&state, &regs, at->ip) : step;
}

static noinline u64 learn_and_cache(struct unwind_state *at)
{
	unsigned long address = at->ip;
	u64 *set = cache[hash_32(address, CACHE_BITS)], step;
	unsigned int way = 0;

	step = address == (unsigned long)(s32)address ? learn_step(at) : 0;
	if (!step)
		return STEP(STEP_KERNEL, 0, 0);
	step |= (u32)address;
	while (way < CACHE_WAYS && READ_ONCE(set[way]))
		way++;
	if (way == CACHE_WAYS)
		way = kft_arch_ticks() / 64 % CACHE_WAYS;
	WRITE_ONCE(set[way], step);
	if (STEP_KIND(step) == STEP_SP)
		WRITE_ONCE(frame_sizes[(u16)address],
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
	step = find_step(state->ip) ?: learn_and_cache(state);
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

/* The value of bp at one frame of the fast path. */
struct known_bp {
	const u64 *frame;
	unsigned long value;
};

/*
 * Few frames are based on bp, so the fast path does not track it. Its value at @frame is the
 * one that the nearest function further in has saved. Returns 0 if that is not known.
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

/* KASAN is off here, because READ_ONCE_NOCHECK() would cost an instruction at each read. */
__no_sanitize_address
enum kft_walker kft_walk(const struct kft_call *call, struct kft_stack *stack)
{
	const unsigned long *slots = (unsigned long *)call->sp;
	unsigned long address = call->caller, position = 0, last, from, bp, top, i;
	struct known_bp known = { stack->frames, call->fp };
	u64 *frame = stack->frames, step;

	if (unlikely(!kft_last_position(call, &last)))
		return kft_walk_slow(call, stack);

	while (likely(frame <= stack->frames + KFT_STACK_MAX_FRAMES - KFT_WALK_UNROLL)) {
#pragma GCC unroll 8
		for (i = 0; i < KFT_WALK_UNROLL; i++) {
			u64 size = READ_ONCE(frame_sizes[(u16)address]);

			/* Without this, the compiler shifts first and needs a copy. */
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
		/* Reading the frame back from memory spares the loop above from keeping it. */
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
	return kft_walk_slow(call, stack);
}
