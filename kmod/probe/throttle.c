// SPDX-License-Identifier: GPL-2.0
/*
 * The budget is a pair of leaky buckets. The time spent on each event is added to both, and
 * they drain as time passes. Stacks may use a quarter of the CPU after a burst of 50 ms, and
 * events half of it after a burst of 100 ms. Nested interrupts race on the sums, which is
 * harmless because they are only estimates.
 */
#include "throttle.h"

#define STACK_SHARE	4
#define STACK_BURST_MS	50
#define EVENT_SHARE	2
#define EVENT_BURST_MS	100
#define CREDITS_PER_MS	2

/* What the fast path has used of its credit. It can time only about half of its work. */
static u64 credit_used(const struct kft_budget *budget)
{
	return 2 * clamp_t(s64, READ_ONCE(budget->granted) - READ_ONCE(budget->credit), 0,
			   kft_clock.per_ms);
}

enum kft_throttle kft_throttle_begin(struct kft_cpu *cpu, u64 *start)
{
	struct kft_budget *budget = &cpu->budget;
	u64 updated = READ_ONCE(budget->updated), used = credit_used(budget), passed;
	u64 stacks = READ_ONCE(budget->stacks) + used, events = READ_ONCE(budget->events) + used;
	enum kft_throttle throttle = KFT_THROTTLE_NONE;
	s64 credit = 0;

	*start = kft_ticks(cpu);
	/* @updated can be ahead, as this CPU's copy of the offset may have been stale then. */
	passed = max_t(s64, *start - updated, 0);
	stacks -= min(stacks, passed / STACK_SHARE);
	events -= min(events, passed / EVENT_SHARE);
	/* Without a ceiling, throttling would go on long after an interrupt storm has ended. */
	events = min(events, 2 * EVENT_BURST_MS * kft_clock.per_ms);
	stacks = min(stacks, 2 * STACK_BURST_MS * kft_clock.per_ms);
	WRITE_ONCE(budget->updated, *start);
	WRITE_ONCE(budget->stacks, stacks);
	WRITE_ONCE(budget->events, events);

	if (events > EVENT_BURST_MS * kft_clock.per_ms)
		throttle = KFT_THROTTLE_EVENT;
	else if (stacks > STACK_BURST_MS * kft_clock.per_ms)
		throttle = KFT_THROTTLE_STACK;
	else if (READ_ONCE(kft_clock.fast_span))
		credit = kft_clock.per_ms / CREDITS_PER_MS;
	WRITE_ONCE(budget->granted, credit);
	WRITE_ONCE(budget->credit, credit);
	return throttle;
}

void kft_throttle_charge(struct kft_cpu *cpu, u64 start)
{
	u64 end = kft_ticks(cpu), cost = max_t(s64, end - start, 0);

	/*
	 * The code between the traced function and this one cannot be timed. Estimate it as
	 * twice the measured cost, but no more than the time since the last event.
	 */
	cost += min(start - READ_ONCE(cpu->budget.charged), min(2 * cost, kft_clock.per_ms / 256));
	/* No event takes this long, unless a hypervisor ran something else meanwhile. */
	cost = min(cost, 4 * kft_clock.per_ms);

	WRITE_ONCE(cpu->budget.charged, end);
	WRITE_ONCE(cpu->budget.stacks, READ_ONCE(cpu->budget.stacks) + cost);
	WRITE_ONCE(cpu->budget.events, READ_ONCE(cpu->budget.events) + cost);
}
