// SPDX-License-Identifier: GPL-2.0
#include "wrap.h"
#include "x86_orc_steps.h"

u64 kft_steps[1 << STEP_CACHE_BITS][STEP_CACHE_WAYS];
u64 kft_frame_sizes[U16_MAX + 1];
u32 kft_wrap_sizes[U16_MAX + 1];
u32 kft_steps_generation;

void kft_unwind_flush_cache(void)
{
	unsigned int set, way;

	for (set = 0; set < ARRAY_SIZE(kft_steps); set++)
		for (way = 0; way < STEP_CACHE_WAYS; way++)
			WRITE_ONCE(kft_steps[set][way], 0);
	for (set = 0; set <= U16_MAX; set++) {
		WRITE_ONCE(kft_frame_sizes[set], 0);
		WRITE_ONCE(kft_wrap_sizes[set], 0);
	}
	WRITE_ONCE(kft_steps_generation, kft_steps_generation + 1);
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
 *
 * @kind is the result if the frame is based on sp: STEP_SP, or STEP_SWITCH.
 */
static noinline u64 classify_frame(struct unwind_state *state, struct pt_regs *regs,
				   unsigned long address, enum step_kind kind,
				   unsigned long size, struct stack_info *own_stack)
{
	unsigned long fake[FAKE_WORDS + 3], top = (unsigned long)&fake[FAKE_WORDS + 1];
	unsigned long sp = kind == STEP_SWITCH ? (unsigned long)fake : top - size;
	unsigned long saved = 0, i;

	fake[0] = top - size;
	for (i = 1; i < ARRAY_SIZE(fake); i++)
		fake[i] = FAKE_TAG + i;
	if (!on_stack(own_stack, (void *)(top - size), size))
		return 0;
	kernel_step(state, regs, address, sp, top);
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
	kernel_step(state, regs, address, sp, saved ? top : FAKE_BP);
	if (unwind_done(state) || state->bp != FAKE_BP)
		return STEP(STEP_KERNEL, 0, 0);

	if (state->sp == top)
		return STEP(kind, size, saved);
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
	enum step_kind kind = STEP_SP;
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
		return size <= U8_MAX && state.full_regs ? STEP(STEP_REGS, size, 0) :
							   STEP(STEP_KERNEL, 0, 0);
	}
	size = state.sp - at->sp;
	if (state.sp <= at->sp || !on_stack(&at->stack_info, (void *)at->sp, size)) {
		kind = STEP_SWITCH;
		size = state.sp - READ_ONCE_NOCHECK(*(unsigned long *)at->sp);
	}
	if (state.signal || !size || size >= THREAD_SIZE)
		return STEP(STEP_KERNEL, 0, 0);
	own_stack = find_own_stack(&state, &regs);
	step = classify_frame(&state, &regs, at->ip, kind, size, &own_stack);
	/*
	 * Linux 7.3 unwinds BPF's code by its frame pointer. That step is not cached, because
	 * nothing tells us when the code is freed.
	 */
	if (STEP_KIND(step) == STEP_BP && kft_may_be_jit(at->ip))
		return 0;
	return STEP_KIND(step) == STEP_KERNEL ? classify_aligned(&state, &regs, at->ip) : step;
}

u64 kft_learn_step(struct unwind_state *at)
{
	unsigned long address = at->ip;
	u64 *set = kft_steps[hash_32(address, STEP_CACHE_BITS)], step;
	unsigned int way = 0;

	step = address == (unsigned long)(s32)address ? learn_step(at) : 0;
	if (!step)
		return STEP(STEP_KERNEL, 0, 0);
	step |= (u32)address;
	while (way < STEP_CACHE_WAYS && READ_ONCE(set[way]))
		way++;
	if (way == STEP_CACHE_WAYS)
		way = kft_arch_ticks() / 64 % STEP_CACHE_WAYS;
	WRITE_ONCE(set[way], step);
	if (STEP_KIND(step) == STEP_SP)
		WRITE_ONCE(kft_frame_sizes[(u16)address],
			   STEP_SIZE(step) / sizeof(long) - (address << KFT_FRAME_ADDRESS_SHIFT));
	return step;
}

void kft_learn_interrupted(const struct unwind_state *state)
{
	struct unwind_state at = *state;

	if (user_mode(at.regs) || kft_may_be_jit(at.ip) || kft_is_trampoline(at.ip) ||
	    !on_stack(&at.stack_info, (void *)at.sp, sizeof(long)))
		return;
	if (!kft_find_step(++at.ip))
		kft_learn_step(&at);
}

static noinline u64 learn_callers_step(const struct kft_call *call)
{
	u32 outer = kft_recursion_block();
	struct unwind_state state;
	struct pt_regs regs;
	u64 step = 0;

	kft_start_at_caller(&state, &regs, call);
	if (!unwind_done(&state) && state.ip == call->caller)
		step = kft_learn_step(&state);
	kft_recursion_unblock(outer);
	return step;
}

u32 kft_wrap_learn_size(const struct kft_call *call)
{
	u32 size = kft_wrap_size(call);
	u64 step;

	if (!kft_is_plain_caller(call->caller) || kft_may_be_jit(call->caller))
		return KFT_CANNOT_WRAP;
	if (size <= U16_MAX)
		return size;
	step = kft_find_step(call->caller) ?: learn_callers_step(call);
	if (!step)
		return KFT_CANNOT_WRAP;

	switch (STEP_KIND(step)) {
	case STEP_BP:
	case STEP_ALIGNED:
		/* Such a frame need not have the same size each time. */
		return kft_wrap_size_by_fp(call);
	case STEP_SP:
		/* The kernel gives a wrong size for code before a module's first ORC entry. */
		if (!kft_is_near(READ_ONCE_NOCHECK(*(unsigned long *)(call->sp + STEP_SIZE(step)))))
			return KFT_CANNOT_WRAP;
		/* The arguments lie below the return address and the saved registers. */
		size = ALIGN(STEP_SIZE(step) - (STEP_SAVED(step) ?: sizeof(long)), 16);
		size = size > KFT_COPY_MAX ? KFT_CANNOT_WRAP : KFT_STUB_FRAME + size;
		break;
	case STEP_SWITCH:
		size = KFT_STUB_FRAME;	/* the caller has nothing on this stack */
		break;
	default:
		size = KFT_CANNOT_WRAP;
	}
	WRITE_ONCE(kft_wrap_sizes[(u16)call->caller], size ^ (u32)call->caller);
	return size;
}
