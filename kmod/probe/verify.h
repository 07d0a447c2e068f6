/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Takes the stack of a call. Under options/verify_stacks, the kernel's unwinder walks each
 * stack again, and the two results are compared.
 */
#ifndef KFT_PROBE_VERIFY_H
#define KFT_PROBE_VERIFY_H

#include <linux/jump_label.h>

#include "ring/cpu.h"

#define KFT_DISAGREEMENTS_KEPT	3

struct kft_verify_results {
	atomic_long_t agreed[KFT_WALKERS];
	atomic_long_t disagreed;
	atomic_long_t unchecked;	/* the kernel's unwinder stopped early */
	/* The first disagreements. They are printed later, since a probe must not print. */
	struct {
		struct kft_stack ours, theirs;
	} kept[KFT_DISAGREEMENTS_KEPT];
};

DECLARE_STATIC_KEY_FALSE(kft_verifying);
extern struct kft_verify_results kft_verified;

/* How many frames, from the innermost on, are the same in both stacks. */
unsigned int kft_common_frames(const struct kft_stack *ours, const struct kft_stack *theirs);

void kft_walk_and_verify(const struct kft_call *call, struct kft_stack *ours);

/* Runs between kft_enter() and kft_leave(). @stack must be that of the writer's scratch. */
static __always_inline void kft_unwind(const struct kft_call *call, struct kft_stack *stack)
{
	if (static_branch_unlikely(&kft_verifying))
		kft_walk_and_verify(call, stack);
	else
		kft_walk(call, stack);
	kft_drop_bpf_frames(stack);
}

#endif /* KFT_PROBE_VERIFY_H */
