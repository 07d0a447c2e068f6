/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Throttling keeps tracing from starving a CPU. Tracing in interrupts has a budget of time,
 * and when that is spent, first stacks and then whole events are dropped and counted.
 *
 * The fast paths are timed only if they take a stack or use the kretprobe. The others cost little
 * more than dropping the event would, since the hook runs either way.
 */
#ifndef KFT_PROBE_THROTTLE_H
#define KFT_PROBE_THROTTLE_H

#include "ring/clock.h"

enum kft_throttle {
	KFT_THROTTLE_NONE,
	KFT_THROTTLE_STACK,	/* record the event without its stack */
	KFT_THROTTLE_EVENT,	/* count the event as lost */
};

/* Says what to drop of an event in an interrupt, and sets *@start to the present time. */
enum kft_throttle kft_throttle_begin(struct kft_cpu *cpu, u64 *start);

/* Charges the time since @start to the CPU's budget. */
void kft_throttle_charge(struct kft_cpu *cpu, u64 start);

/* Makes @stack the mark of one that throttling has dropped, and counts that. */
static __always_inline void kft_shed_stack(struct kft_cpu *cpu, struct kft_stack *stack)
{
	stack->count = 0;
	stack->flags = KFT_STACK_SHED;
	local64_inc(&cpu->counters[KFT_STACKS_THROTTLED]);
}

/*
 * A timed fast path draws on a small credit, which kft_throttle_begin() charges and renews.
 * Returns false if that is used up, and otherwise sets *@start to the present time.
 */
static __always_inline bool kft_throttle_has_credit(const struct kft_cpu *cpu, u64 *start)
{
	*start = kft_counter_ticks(cpu);
	return likely(READ_ONCE(cpu->budget.credit) > 0);
}

static __always_inline void kft_throttle_spend(struct kft_cpu *cpu, u64 ticks)
{
	cpu->budget.credit -= ticks;
}

#endif /* KFT_PROBE_THROTTLE_H */
