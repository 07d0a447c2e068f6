/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Keeps the tracer from tracing its own calls into the kernel. Code that runs at a traced
 * call puts kft_recursion_block() and kft_recursion_unblock() around any kernel function
 * that could itself be traced. Calls from an interrupt that lands there are still recorded.
 * Everything here needs preemption off.
 */
#ifndef KFT_ARCH_RECURSION_H
#define KFT_ARCH_RECURSION_H

#include <linux/percpu.h>
#include <linux/preempt.h>

/* The kft_context() in which the tracer has called into the kernel on this CPU, or 0. */
DECLARE_PER_CPU(u32, kft_blocked_context);

/* A nonzero number that differs between any code and the interrupt that lands on it. */
static __always_inline u32 kft_context(bool irqs_off)
{
	/* Interrupt entry code runs before the level changes, but with interrupts off. */
	return (preempt_count() & (NMI_MASK | HARDIRQ_MASK | SOFTIRQ_OFFSET)) + 1 + irqs_off;
}

static __always_inline u32 kft_block_context(u32 context)
{
	u32 outer = raw_cpu_read(kft_blocked_context);

	raw_cpu_write(kft_blocked_context, context);
	barrier();
	return outer;
}

/* Both return the value to pass to kft_recursion_unblock(). */
#define kft_recursion_block()		kft_block_context(kft_context(irqs_disabled()))
#define kft_recursion_block_irqs_off()	kft_block_context(kft_context(true))

static __always_inline void kft_recursion_unblock(u32 outer)
{
	barrier();
	raw_cpu_write(kft_blocked_context, outer);
}

/* Whether the running code was called by the tracer itself. */
static __always_inline bool kft_is_recursion(void)
{
	return raw_cpu_read(kft_blocked_context) == kft_context(irqs_disabled());
}

#endif /* KFT_ARCH_RECURSION_H */
