// SPDX-License-Identifier: GPL-2.0
#include "recursion.h"
#include "state.h"

DEFINE_PER_CPU(u8, kft_blocked_context);
unsigned long kft_trampolines[2] __read_mostly;

u16 kft_state_slow(unsigned int held)
{
	unsigned long locks = current->trace_recursion & KFT_RECURSION_LOCKS;
	unsigned int count = preempt_count(), depth = count & PREEMPT_MASK;

	/* When ftrace shares a site between callbacks, it disables preemption too. */
	for (; locks; locks &= locks - 1)
		held++;
	depth -= min(depth, held);

	return min(depth, 15U) | min_t(unsigned int, kft_migration_disabled(), 15) << 4 |
	       (in_serving_softirq() ? KFT_STATE_SOFTIRQ : 0) |
	       (softirq_count() >> (SOFTIRQ_SHIFT + 1) ? KFT_STATE_BH_OFF : 0) |
	       /* An NMI counts itself as a hard interrupt too. */
	       (count & HARDIRQ_MASK ? KFT_STATE_HARDIRQ : 0) |
	       (count & NMI_MASK ? KFT_STATE_NMI : 0) |
	       (tif_need_resched() ? KFT_STATE_RESCHED : 0);
}
