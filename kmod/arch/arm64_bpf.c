// SPDX-License-Identifier: GPL-2.0
/*
 * With an fexit or fmod_ret program, a function's ftrace site calls a BPF trampoline, which
 * calls the function's body. The frame records then give the function, the trampoline, the
 * function again at its site, and only then its caller. This file removes the extra frames.
 */
#include <linux/uaccess.h>

#include "jit.h"
#include "recursion.h"

/* A trampoline enters the function's body with "ret x10", and anything else with a call. */
#define RET_X10		0xd65f0140

/* How many frames to leave out, from the one that returns to @address on. */
static noinline unsigned int frames_to_drop(unsigned long address)
{
	u32 outer = kft_recursion_block();
	unsigned int count = 0;
	u32 code;

	/* While the trampoline runs a program, the site is the function's only frame. */
	if (kft_jit_at(address) == KFT_JIT_TRAMPOLINE &&
	    !copy_from_kernel_nofault(&code, (u32 *)address - 1, sizeof(code)))
		count = code == RET_X10 ? 2 : 1;
	kft_recursion_unblock(outer);
	return count;
}

void kft_drop_bpf_frames(struct kft_stack *stack)
{
	u64 *frame = stack->frames, *end = frame + stack->count, *kept;
	u64 start = kft_kernel_text.start << KFT_FRAME_ADDRESS_SHIFT;
	u64 size = kft_kernel_text.size << KFT_FRAME_ADDRESS_SHIFT;

	for (; frame < end; frame++) {
		if (likely(*frame - start < size))
			continue;
		if (kft_may_be_jit(kft_frame_ip(*frame)))
			break;
	}
	for (kept = frame; frame < end; ) {
		unsigned long address = kft_frame_ip(*frame);
		unsigned int count = 0;

		if (kft_may_be_jit(address) && !(*frame & KFT_FRAME_INTERRUPTED))
			count = frames_to_drop(address);
		if (count)
			frame += count;
		else
			*kept++ = *frame++;
	}
	stack->count = kept - stack->frames;
}
