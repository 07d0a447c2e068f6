/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Reads the state of the CPU as the traced code had it, in KFT_STATE_* bits: the interrupt
 * context, and whether interrupts, bottom halves, preemption or migration were disabled.
 *
 * The tracer and the kernel's hooks disable preemption on the way here. In each function,
 * @held is how many such preempt_disable()s to discount. Those of ftrace's recursion locks
 * are not included, because the task records them.
 */
#ifndef KFT_ARCH_STATE_H
#define KFT_ARCH_STATE_H

#include "arch.h"

#define KFT_STATE_INTERRUPT	(KFT_STATE_SOFTIRQ | KFT_STATE_HARDIRQ | KFT_STATE_NMI)

/* Whether the state is 0, leaving aside whether interrupts are off. */
static __always_inline bool kft_state_is_plain(unsigned int held)
{
	return kft_preempt_is(kft_preempt_plain(held)) && !kft_migration_disabled();
}

/* Works out any state, but for KFT_STATE_IRQS_OFF. */
u16 kft_state_slow(unsigned int held);

/*
 * The state, for a caller that expects to run under @locks of ftrace's recursion locks.
 * A wrong guess costs time and no more.
 */
static __always_inline u16 kft_state_under(unsigned int held, unsigned int locks)
{
	if (likely(kft_state_is_plain(held + locks)))
		return kft_irq_state();
	/* The traced code holds one spinlock, unless the extra count is a recursion lock's. */
	if (!locks && kft_state_is_plain(held + 1) &&
	    !(current->trace_recursion & KFT_RECURSION_LOCKS))
		return 1 | kft_irq_state();
	return kft_state_slow(held) | kft_irq_state();
}

static __always_inline u16 kft_state(unsigned int held)
{
	return kft_state_under(held, 0);
}

#endif /* KFT_ARCH_STATE_H */
