/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A call in a loop has the same stack each time. A memo keeps the words that the unwinder read for
 * such a stack. While they all still hold the same values, another walk would give the same
 * frames, so the event can refer to the STACK record that the ring's block already has.
 *
 * Only the outermost writer uses the memos.
 */
#ifndef KFT_PROBE_STACK_MEMO_H
#define KFT_PROBE_STACK_MEMO_H

#include <linux/hash.h>

#include "ring/record.h"

static __always_inline struct kft_stack_memo *kft_stack_memo(const struct kft_cpu *cpu,
							     const struct kft_call *call)
{
	return &cpu->memory->memos[hash_32(call->caller, KFT_STACK_MEMO_BITS)];
}

/* Returns the offset of the call's stack in the present block, or 0 if no memo knows it. */
static __always_inline u32 kft_recall_stack(const struct kft_cpu *cpu, const struct kft_call *call)
{
	const struct kft_stack_memo *memo = kft_stack_memo(cpu, call);

	if (!KFT_WALK_NOTES_INPUTS || memo->sp != call->sp || memo->caller != call->caller ||
	    kft_lpos_seq(memo->lpos ^ cpu->ring.commit) ||
	    !kft_walk_would_repeat(&memo->inputs, call->fp))
		return 0;
	return kft_lpos_offset(memo->lpos);
}

/*
 * Notes that the stack of @call, which has just been taken, was found at @offset in the present
 * block. If that keeps happening, the stack is walked once more into @scratch, to make a memo.
 */
void kft_note_stack(struct kft_cpu *cpu, const struct kft_call *call, u32 offset,
		    struct kft_stack *scratch);

#endif /* KFT_PROBE_STACK_MEMO_H */
