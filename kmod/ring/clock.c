// SPDX-License-Identifier: GPL-2.0
#include <linux/ktime.h>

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

static u64 monotonic_ns(void)
{
	u32 outer = kft_recursion_block();
	u64 ns = ktime_get_mono_fast_ns();

	kft_recursion_unblock(outer);
	return ns;
}

/*
 * Sets how often the offset is corrected, given that the last correction was @step ticks. A
 * time daemon can slew the kernel's clock far faster than NTP does. The span is then shortened
 * until each step is about a microsecond.
 */
static void adapt_span(u64 step)
{
	u64 span = READ_ONCE(kft_clock.span), microsecond = kft_clock.per_ms / USEC_PER_MSEC;

	if (step > microsecond && span > kft_clock.shortest_span)
		span = max(span / 4, kft_clock.shortest_span);
	else if (step <= microsecond / 2 && span < kft_clock.longest_span)
		span = min(2 * span, kft_clock.longest_span);
	else
		return;
	WRITE_ONCE(kft_clock.span, span);
	if (READ_ONCE(kft_clock.fast_span))
		WRITE_ONCE(kft_clock.fast_span, span);
}

/*
 * Corrects the offset, and returns how many ticks that took.
 *
 * The kernel's clock is read between two readings of the counter, which bounds the true offset
 * from both sides. The offset moves only if it is outside these bounds, and only as far as it
 * must. So a delayed reading adds no jitter, and time steps back only when a time daemon slows
 * the kernel's clock. After a jump the offset starts again from the lower bound, which later
 * readings can only raise.
 */
static u64 correct_offset(void)
{
	u64 offset = READ_ONCE(kft_clock.offset), next = offset;
	u64 before = kft_arch_ticks(), ns = monotonic_ns(), after = kft_arch_ticks();
	/* The kernel's clock has been rounded down to a nanosecond, and then to a tick. */
	u64 least = ns_to_ticks(ns) - after, most = ns_to_ticks(ns + 1) + 1 - before;

	if ((s64)(offset - least) < 0 || (s64)(offset - most) > (s64)kft_clock.per_ms)
		next = least;
	else if ((s64)(offset - most) > 0)
		next = most;
	/* If another writer has moved it meanwhile, that one's reading serves as well. */
	if (next != offset)
		cmpxchg_relaxed(&kft_clock.offset, offset, next);
	adapt_span(abs((s64)(next - offset)));
	return after - before;
}

void kft_clock_init(void)
{
	u64 counter_rate = kft_arch_tick_rate(), rate = counter_rate ?: NSEC_PER_SEC;
	unsigned int i;

	kft_clock.tick_ns = ((u64)NSEC_PER_SEC << 32) / rate;
	kft_clock.per_ms = rate / MSEC_PER_SEC;
	/* The kernel's NTP slews by at most 500 ppm, which is 0.5 us in a millisecond. */
	kft_clock.longest_span = min(kft_clock.per_ms, BIT_ULL(KFT_TICK_BITS));
	kft_clock.shortest_span = kft_clock.per_ms / 128;
	kft_clock.span = kft_clock.longest_span;
	kft_clock.fast_span = counter_rate ? kft_clock.span : 0;

	/* The offset starts too low, so that better readings only ever move time forward. */
	kft_clock.offset = ns_to_ticks(ktime_get_mono_fast_ns()) - kft_clock.per_ms;
	kft_clock.offset -= kft_arch_ticks();
	preempt_disable();
	for (i = 0; counter_rate && i < WARM_UP_READINGS; i++)
		correct_offset();
	preempt_enable();
}

u64 kft_ticks(void)
{
	return likely(READ_ONCE(kft_clock.fast_span)) ? kft_counter_ticks() :
							 ns_to_ticks(monotonic_ns());
}

u64 kft_ticks_and_ns(u64 *ns)
{
	unsigned int tries = READ_ONCE(kft_clock.fast_span) ? READING_TRIES : 0;
	u64 ticks;

	/* The kernel's watchdog has found that the CPUs' counters disagree. */
	if (unlikely(tries && !kft_arch_tick_rate()))
		WRITE_ONCE(kft_clock.fast_span, 0);
	/* A reading that was interrupted bounds the offset too loosely. */
	while (tries && correct_offset() > kft_clock.per_ms / 512)
		tries--;
	ticks = kft_ticks();
	*ns = kft_ticks_to_ns(ticks);
	return ticks;
}
