// SPDX-License-Identifier: GPL-2.0
#include "stack_memo.h"

/* Making a memo costs a walk, so a stack must first have come this often in a row. */
#define REPEATS_FOR_MEMO	3

void kft_note_stack(struct kft_cpu *cpu, const struct kft_call *call, u32 offset,
		    struct kft_stack *scratch)
{
	struct kft_stack_memo *memo = kft_stack_memo(cpu, call);
	u64 lpos = cpu->ring.limit - kft_lpos_span(KFT_BLOCK_SIZE - offset);
	bool same_call = memo->sp == call->sp && memo->caller == call->caller;

	if (same_call && kft_walk_would_repeat(&memo->inputs, call->fp)) {
		memo->lpos = lpos;	/* the ring has moved on to another block */
		return;
	}
	memo->repeats = same_call && memo->lpos == lpos ? memo->repeats + 1 : 1;
	memo->sp = call->sp;
	memo->caller = call->caller;
	memo->lpos = lpos;
	memo->inputs.count = 0;
	if (memo->repeats == REPEATS_FOR_MEMO)
		kft_walk_noting_inputs(call, scratch, &memo->inputs);
}
