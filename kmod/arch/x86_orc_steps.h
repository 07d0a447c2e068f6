/* SPDX-License-Identifier: GPL-2.0 */
/*
 * For a kernel with ORC, a cache of the step that leads from each return address to the next.
 * The ORC tables are private and their format changes, so a step is learnt by watching the
 * kernel's unwinder take it. Code that was interrupted at an address takes the step of a return
 * address one byte further on.
 */
#ifndef KFT_ARCH_X86_ORC_STEPS_H
#define KFT_ARCH_X86_ORC_STEPS_H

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
	STEP_SWITCH,	/* the frame is on another stack; its top is the word at sp, plus size */
	STEP_KERNEL,	/* none of these: the kernel's unwinder must take the step */
};

#define STEP(kind, size, saved)	((u64)(kind) << 56 | (u64)(saved) << 48 | (u64)(size) << 32)
#define STEP_KIND(step)		((step) >> 56)
#define STEP_SAVED(step)	((u8)((step) >> 48))
#define STEP_SIZE(step)		((u16)((step) >> 32))

#define STEP_CACHE_BITS	13
#define STEP_CACHE_WAYS	4

extern u64 kft_steps[1 << STEP_CACHE_BITS][STEP_CACHE_WAYS];

/*
 * A second, direct-mapped cache of the STEP_SP steps, indexed by the low bits of the address.
 * An entry is the frame's size in words, less the address as a STACK record's frame has it. Adding
 * it to such a frame gives the next position on a hit, and on a miss one beyond any stack.
 */
extern u64 kft_frame_sizes[U16_MAX + 1];

/* Counts the times that the caches were emptied. */
extern u32 kft_steps_generation;

/* Returns 0 for a step that is not known. */
static __always_inline u64 kft_find_step(unsigned long address)
{
	const u64 *set = kft_steps[hash_32(address, STEP_CACHE_BITS)];
	unsigned int way;

#pragma GCC unroll 4
	for (way = 0; way < STEP_CACHE_WAYS; way++) {
		u64 step = READ_ONCE(set[way]);

		if (likely((unsigned long)(s32)step == address))
			return step;
	}
	return 0;
}

/* Learns and caches the step at @at. It must run under kft_recursion_block(). */
u64 kft_learn_step(struct unwind_state *at);

#endif /* KFT_ARCH_X86_ORC_STEPS_H */
