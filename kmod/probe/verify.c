// SPDX-License-Identifier: GPL-2.0
#include "verify.h"

DEFINE_STATIC_KEY_FALSE(kft_verifying);
struct kft_verify_results kft_verified;

unsigned int kft_common_frames(const struct kft_stack *ours, const struct kft_stack *theirs)
{
	unsigned int i = 0;

	while (i < min(ours->count, theirs->count) && ours->frames[i] == theirs->frames[i])
		i++;
	return i;
}

void kft_walk_and_verify(const struct kft_call *call, struct kft_stack *ours)
{
	struct kft_stack *theirs = &container_of(ours, struct kft_scratch, stack)->reference;
	enum kft_walker walker = kft_walk(call, ours);
	bool whole = kft_kernel_walk(call, ours, theirs);
	unsigned int common = kft_common_frames(ours, theirs);
	long number;

	if (common == theirs->count && common == ours->count && ours->flags == theirs->flags) {
		atomic_long_inc(&kft_verified.agreed[walker]);
	} else if (common == theirs->count && !whole) {
		atomic_long_inc(&kft_verified.unchecked);
	} else {
		number = atomic_long_fetch_inc(&kft_verified.disagreed);
		if (number < KFT_DISAGREEMENTS_KEPT) {
			kft_verified.kept[number].ours = *ours;
			kft_verified.kept[number].theirs = *theirs;
		}
	}
}
