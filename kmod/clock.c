// SPDX-License-Identifier: GPL-2.0
#include <linux/ktime.h>

#include "clock.h"

#define PAIR_TRIES	3

struct kft_clock kft_clock __read_mostly;

void kft_clock_init(void)
{
	u64 counter_rate = kft_arch_tick_rate(), rate = counter_rate ?: NSEC_PER_SEC;

	kft_clock.tick_ns = ((u64)NSEC_PER_SEC << 32) / rate;
	kft_clock.per_ms = rate / MSEC_PER_SEC;
	/* NTP slews by at most 500 ppm, so within 1 ms the two clocks agree to 0.5 us. */
	kft_clock.span = min(kft_clock.per_ms, BIT_ULL(KFT_TICK_BITS));
	kft_clock.quick_span = counter_rate ? kft_clock.span : 0;
}

static u64 monotonic_ns(struct kft_cpu *cpu)
{
	u8 outer = kft_callout_begin(cpu);
	u64 ns = ktime_get_mono_fast_ns();

	kft_callout_end(cpu, outer);
	return ns;
}

u64 kft_ticks(struct kft_cpu *cpu)
{
	return kft_clock.quick_span ? kft_arch_ticks() : monotonic_ns(cpu);
}

u64 kft_ticks_and_ns(struct kft_cpu *cpu, u64 *ns)
{
	unsigned int tries = PAIR_TRIES;
	u64 before, after;

	if (!kft_clock.quick_span) {
		*ns = monotonic_ns(cpu);
		return *ns;
	}
	/* An interrupt between the two readings would shift every event that uses them. */
	do {
		before = kft_arch_ticks();
		*ns = monotonic_ns(cpu);
		after = kft_arch_ticks();
	} while (after - before > kft_clock.per_ms / 512 && --tries);
	return after;
}
