// SPDX-License-Identifier: GPL-2.0
#include <linux/ktime.h>

#include "clock.h"

#define READING_TRIES	3
#define WARM_UP_READINGS 16

struct kft_clock kft_clock __read_mostly;

/* A value of the counter, and the offset that was right at that moment. */
struct reading {
	u64 counter, offset;
};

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
 * Sets how often the offset is corrected, given that it has drifted by @drift in the last @elapsed
 * ticks. A time daemon can slew the kernel's clock far faster than NTP does. The span is then
 * shortened until each step is about a microsecond.
 */
static void adapt_span(u64 drift, u64 elapsed)
{
	u64 span = READ_ONCE(kft_clock.span), microsecond = kft_clock.per_ms / USEC_PER_MSEC;
	u64 step = elapsed > span ? drift / (elapsed / (span ?: 1)) : drift;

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
 * Corrects the shared offset, fills in @reading, and returns how many ticks that took.
 *
 * The kernel's clock is read between two readings of the counter, which bounds the true offset
 * from both sides. The offset moves only if it is outside these bounds, and only as far as it
 * must. So a delayed reading adds no jitter, and the offset falls only when a time daemon slows
 * the kernel's clock. After a jump the offset starts again from the lower bound, which later
 * readings can only raise.
 */
static u64 correct_offset(struct reading *reading)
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
	*reading = (struct reading){ .counter = after, .offset = next };
	return after - before;
}

/*
 * Renews this CPU's copy of the offset, which was @old before @reading. Returns the time of
 * @reading, plus any wait. Reading the counter again would give a time that is off by the slew of
 * any pause that a hypervisor has made since.
 *
 * If the offset falls, the CPU first waits until the new time has reached the latest that an event
 * of its own can have. A reader could hide a step back in the times, but not in the duration of a
 * call that spans it. The kernel slews by at most a tenth, so a wait of over 0.25 ms means a jump,
 * as after a suspend, and is skipped.
 */
static u64 adopt_offset(struct kft_cpu *cpu, u64 old, const struct reading *reading)
{
	/* A CLOCK record can be written a quarter of a span after a correction. */
	s64 reach = kft_clock.longest_span + kft_clock.longest_span / 4;
	s64 elapsed = reading->counter + old - READ_ONCE(cpu->corrected_ticks);
	s64 fall = old - reading->offset, wait = fall - max(elapsed - reach, 0LL);
	u64 ticks;

	if (wait < 0 || wait > kft_clock.per_ms / 4)
		wait = 0;
	/* cpu_relax() would invite a hypervisor to run something else for milliseconds. */
	while (wait && kft_arch_ticks() - reading->counter < wait)
		barrier();
	ticks = reading->counter + wait + reading->offset;
	/* If an NMI has renewed the copy meanwhile, its events rely on that one. */
	if (cmpxchg_local(&cpu->clock_offset, old, reading->offset) == old)
		WRITE_ONCE(cpu->corrected_ticks, ticks);
	adapt_span(abs(fall), elapsed);
	return ticks;
}

/* Interrupts are off, since their events would use the old offset while this CPU waits. */
static u64 correct_and_adopt(struct kft_cpu *cpu)
{
	unsigned int tries = READING_TRIES;
	struct reading reading;
	unsigned long flags;
	u64 old, ticks;

	raw_local_irq_save(flags);
	old = READ_ONCE(cpu->clock_offset);
	/* A reading that was delayed bounds the offset too loosely. */
	while (correct_offset(&reading) > kft_clock.per_ms / 512 && --tries)
		;
	ticks = adopt_offset(cpu, old, &reading);
	raw_local_irq_restore(flags);
	return ticks;
}

void kft_clock_init(void)
{
	u64 counter_rate = kft_arch_tick_rate(), rate = counter_rate ?: NSEC_PER_SEC;
	struct reading reading;
	unsigned int i;

	kft_clock.tick_ns = ((u64)NSEC_PER_SEC << 32) / rate;
	kft_clock.per_ms = rate / MSEC_PER_SEC;
	/*
	 * The kernel's NTP slews by at most 500 ppm, which is 0.5 us in a millisecond. A stamp
	 * needs room beyond the span for an exit that takes its entry's time from another CPU.
	 */
	kft_clock.longest_span = min(kft_clock.per_ms, BIT_ULL(KFT_TICK_BITS) / 8 * 7);
	kft_clock.shortest_span = kft_clock.per_ms / 128;
	kft_clock.span = kft_clock.longest_span;
	kft_clock.fast_span = counter_rate ? kft_clock.span : 0;

	/* The offset starts too low, so that better readings only ever move time forward. */
	kft_clock.offset = ns_to_ticks(ktime_get_mono_fast_ns()) - kft_clock.per_ms;
	kft_clock.offset -= kft_arch_ticks();
	preempt_disable();
	for (i = 0; counter_rate && i < WARM_UP_READINGS; i++)
		correct_offset(&reading);
	preempt_enable();
}

void kft_clock_expire(void)
{
	unsigned int number;

	for_each_possible_cpu(number) {
		struct kft_cpu *cpu = per_cpu_ptr(&kft_cpus, number);

		cpu->clock_ticks = kft_counter_ticks(cpu) - kft_clock.longest_span;
		cpu->corrected_ticks = cpu->clock_ticks;
	}
}

u64 kft_ticks(const struct kft_cpu *cpu)
{
	return likely(READ_ONCE(kft_clock.fast_span)) ? kft_counter_ticks(cpu) :
							 ns_to_ticks(monotonic_ns());
}

u64 kft_ticks_and_ns(struct kft_cpu *cpu, u64 *ns)
{
	u64 ticks;

	/* The kernel's watchdog has found that the CPUs' counters disagree. */
	if (unlikely(READ_ONCE(kft_clock.fast_span) && !kft_arch_tick_rate()))
		WRITE_ONCE(kft_clock.fast_span, 0);
	ticks = likely(READ_ONCE(kft_clock.fast_span)) ? correct_and_adopt(cpu) : kft_ticks(cpu);
	*ns = kft_ticks_to_ns(ticks);
	return ticks;
}
