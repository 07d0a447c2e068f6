// SPDX-License-Identifier: GPL-2.0
/* Reports the user stacks that are not whole. */
#include "base/message.h"
#include "record/summary.h"

void summary_print_ustacks(const struct recording *recording)
{
	const u64 *ends = recording->ustack_ends;
	u64 all = ends[USTACK_LOST] + ends[USTACK_WHOLE] + ends[USTACK_CUT] + ends[USTACK_BROKEN];

	if (ends[USTACK_CUT])
		complain("%llu of %llu user stacks were cut; --ustack=KB copies up to %d KiB of each",
			 ends[USTACK_CUT], all, KFT_USER_STACK_MAX / 1024);
	if (ends[USTACK_BROKEN])
		complain("%llu of %llu user stacks could not be unwound to their end",
			 ends[USTACK_BROKEN], all);
	if (ends[USTACK_LOST])
		complain("%llu of %llu user stacks were lost for want of room in the ring",
			 ends[USTACK_LOST], all);
}
