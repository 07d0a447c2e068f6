// SPDX-License-Identifier: GPL-2.0
#include <linux/ktime.h>
#include <linux/math64.h>

#include "clock.h"

#define READING_TRIES	3
#define WARM_UP_READINGS 16

struct kft_clock kft_clock __read_mostly;

/* Long division in 16-bit digits, since @ns times 2^32 does not fit a word. */
static u64 ns_to_ticks(u64 ns)
{
	u64 ticks = ns / kft_clock.tick_ns, rest = ns % kft_clock.tick_ns;
	unsigned int digit;

	for (digit = 0; digit < 2; digit++) {
		ticks = ticks << 16 | (rest << 16) / kft_clock.tick_ns;
		rest = (rest << 16) % kft_clock.tick_ns;
	}
	return ticks;
}

static u64 monotonic_ns(struct kft_cpu *cpu)
{
	u8 outer = kft_callout_begin(cpu);
	u64 ns = ktime_get_mono_fast_ns();

	kft_callout_end(cpu, outer);
	return ns;
}

/*
 * Reads the kernel's clock between two readings of the counter, which bounds the true
 * offset from both sides. The offset moves only if it is out of these bounds, and only
 * as far as it must. So a reading that was delayed adds no jitter, and the only steps
 * back are those by which NTP slows the kernel's clock: at most 0.5 us in a millisecond.
 * After a jump it starts again from the lower bound, which later readings only raise.
 * Returns how many ticks the reading took.
 */
static u64 correct_offset(struct kft_cpu *cpu)
{
	u64 offset = READ_ONCE(kft_clock.offset);
	u64 before = kft_arch_ticks(), ns = monotonic_ns(cpu), after = kft_arch_ticks();
	/* The kernel's clock has been rounded down to a nanosecond, and then to a tick. */
	u64 least = ns_to_ticks(ns) - after, most = ns_to_ticks(ns + 1) + 1 - before;

	/* If another writer has moved it meanwhile, that one's reading serves as well. */
	if ((s64)(offset - least) < 0 || (s64)(offset - most) > (s64)kft_clock.per_ms)
		cmpxchg_relaxed(&kft_clock.offset, offset, least);
	else if ((s64)(offset - most) > 0)
		cmpxchg_relaxed(&kft_clock.offset, offset, most);
	return after - before;
}

void kft_clock_init(void)
{
	u64 counter_rate = kft_arch_tick_rate(), rate = counter_rate ?: NSEC_PER_SEC;
	unsigned int i;

	kft_clock.tick_ns = ((u64)NSEC_PER_SEC << 32) / rate;
	kft_clock.per_ms = rate / MSEC_PER_SEC;
	/* NTP slews by at most 500 ppm, so within 1 ms the two clocks agree to 0.5 us. */
	kft_clock.span = min(kft_clock.per_ms, BIT_ULL(KFT_TICK_BITS));
	kft_clock.quick_span = counter_rate ? kft_clock.span : 0;

	/* It starts too low, so that closer readings only ever move it forward. */
	kft_clock.offset = ns_to_ticks(ktime_get_mono_fast_ns()) - kft_clock.per_ms;
	kft_clock.offset -= kft_arch_ticks();
	preempt_disable();
	for (i = 0; counter_rate && i < WARM_UP_READINGS; i++)
		correct_offset(raw_cpu_ptr(&kft_cpus));
	preempt_enable();
}

u64 kft_ticks(struct kft_cpu *cpu)
{
	return likely(READ_ONCE(kft_clock.quick_span)) ? kft_counter_ticks() :
							 ns_to_ticks(monotonic_ns(cpu));
}

u64 kft_ticks_and_ns(struct kft_cpu *cpu, u64 *ns)
{
	unsigned int tries = READ_ONCE(kft_clock.quick_span) ? READING_TRIES : 0;
	u64 ticks;

	/* The kernel's watchdog has found that the CPUs' counters are apart. */
	if (unlikely(tries && !kft_arch_tick_rate()))
		WRITE_ONCE(kft_clock.quick_span, 0);
	/* A reading that was interrupted bounds the offset too loosely. */
	while (tries && correct_offset(cpu) > kft_clock.per_ms / 512)
		tries--;
	ticks = kft_ticks(cpu);
	*ns = mul_u64_u64_shr(ticks, kft_clock.tick_ns, 32);
	return ticks;
}
