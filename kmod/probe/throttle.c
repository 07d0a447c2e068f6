// SPDX-License-Identifier: GPL-2.0
/*
 * The budget is a pair of leaky buckets. The time spent on each event is added to both, and
 * they drain as time passes. Stacks may use a quarter of the CPU after a burst of 50 ms, and
 * events half of it after a burst of 100 ms. Nested interrupts race on the sums, which is
 * harmless because they are only estimates.
 */
#include "ring/clock.h"
#include "throttle.h"

#define STACK_SHARE	4
#define STACK_BURST_MS	50
#define EVENT_SHARE	2
#define EVENT_BURST_MS	100

enum kft_throttle kft_throttle_begin(struct kft_cpu *cpu, u64 *start)
{
	struct kft_budget *budget = &cpu->budget;
	u64 updated = READ_ONCE(budget->updated), stacks = READ_ONCE(budget->stacks);
	u64 events = READ_ONCE(budget->events), passed;

	*start = kft_ticks();
	/* The clock can step back a little. */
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
		return KFT_THROTTLE_EVENT;
	return stacks > STACK_BURST_MS * kft_clock.per_ms ? KFT_THROTTLE_STACK : KFT_THROTTLE_NONE;
}

void kft_throttle_charge(struct kft_cpu *cpu, u64 start)
{
	u64 end = kft_ticks(), cost = max_t(s64, end - start, 0);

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
