/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The clock of all events. A tick count is CLOCK_MONOTONIC in the units of the
 * cycle counter, and is read as that counter plus an offset. So a duration is the
 * difference of two times, on whichever CPUs they were taken and even if the
 * counter was reset by a sleep in between.
 *
 * All CPUs correct one shared offset, but each adds its own copy, which it renews
 * when it has made a correction. So each CPU can keep its own time from going back.
 */
#ifndef KFT_RING_CLOCK_H
#define KFT_RING_CLOCK_H

#include <linux/math64.h>

#include "cpu.h"

struct kft_clock {
	u64 offset;
	u64 fast_span;	/* as @span, but 0 if the cycle counter cannot be trusted */
	u64 span;	/* how many ticks a CLOCK record is valid for */
	u64 shortest_span, longest_span;
	u64 tick_ns;	/* the nanoseconds in a tick, times 2^32 */
	u64 per_ms;	/* the ticks in a millisecond */
};

extern struct kft_clock kft_clock;

void kft_clock_init(void);

/* Makes every CPU correct the offset before its next event. No other CPU may be running. */
void kft_clock_expire(void);

/* The time from the cycle counter. It is valid for @fast_span ticks after kft_ticks_and_ns(). */
static __always_inline u64 kft_counter_ticks(const struct kft_cpu *cpu)
{
	/* The load cannot tear, and READ_ONCE() would cost an instruction of its own. */
	return kft_arch_ticks() + data_race(cpu->clock_offset);
}

static inline u64 kft_ticks_to_ns(u64 ticks)
{
	return mul_u64_u64_shr(ticks, kft_clock.tick_ns, 32);
}

/*
 * These two run between kft_enter() and kft_leave(). The second also corrects the offset and renews
 * this CPU's copy, and may spin for as long as the offset has fallen.
 */
u64 kft_ticks(const struct kft_cpu *cpu);
u64 kft_ticks_and_ns(struct kft_cpu *cpu, u64 *ns);

/* As kft_ticks(), for a time that no CLOCK record will check, and that may follow a sleep. */
static inline u64 kft_checked_ticks(struct kft_cpu *cpu)
{
	u64 ticks = kft_ticks(cpu), ns;

	return ticks - cpu->clock_ticks < kft_clock.span ? ticks : kft_ticks_and_ns(cpu, &ns);
}

#endif /* KFT_RING_CLOCK_H */
