// SPDX-License-Identifier: GPL-2.0
/*
 * Time spent tracing in interrupts is a debt that passing time pays off. Stacks
 * may have a quarter of the CPU and events half, after a burst of 50 ms and
 * 100 ms. Nested interrupts race on these sums, which only blurs an estimate.
 */
#include "clock.h"
#include "shed.h"

#define STACK_SHARE	4
#define STACK_BURST_MS	50
#define EVENT_SHARE	2
#define EVENT_BURST_MS	100

enum kft_shed kft_shed_begin(struct kft_cpu *cpu, u64 *start)
{
	struct kft_debt *debt = &cpu->debt;
	u64 updated = READ_ONCE(debt->updated), stacks = READ_ONCE(debt->stacks);
	u64 events = READ_ONCE(debt->events), passed;

	*start = kft_ticks(cpu);
	/* The clock can step back a little. */
	passed = max_t(s64, *start - updated, 0);
	stacks -= min(stacks, passed / STACK_SHARE);
	events -= min(events, passed / EVENT_SHARE);
	/* Without a ceiling, shedding would go on long after a storm. */
	events = min(events, 2 * EVENT_BURST_MS * kft_clock.per_ms);
	stacks = min(stacks, 2 * STACK_BURST_MS * kft_clock.per_ms);
	WRITE_ONCE(debt->updated, *start);
	WRITE_ONCE(debt->stacks, stacks);
	WRITE_ONCE(debt->events, events);

	if (events > EVENT_BURST_MS * kft_clock.per_ms)
		return KFT_SHED_EVENT;
	return stacks > STACK_BURST_MS * kft_clock.per_ms ? KFT_SHED_STACK : KFT_SHED_NOTHING;
}

void kft_shed_charge(struct kft_cpu *cpu, u64 start)
{
	u64 end = kft_ticks(cpu), cost = max_t(s64, end - start, 0);

	/*
	 * The way from the traced function to here and back cannot be timed. It is
	 * part of the time since the last event, and about as long as this one.
	 */
	cost += min(start - READ_ONCE(cpu->debt.charged), min(2 * cost, kft_clock.per_ms / 256));
	/* No event takes this long, unless a hypervisor ran something else meanwhile. */
	cost = min(cost, 4 * kft_clock.per_ms);

	WRITE_ONCE(cpu->debt.charged, end);
	WRITE_ONCE(cpu->debt.stacks, READ_ONCE(cpu->debt.stacks) + cost);
	WRITE_ONCE(cpu->debt.events, READ_ONCE(cpu->debt.events) + cost);
}
