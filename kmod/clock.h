/* SPDX-License-Identifier: GPL-2.0 */
/* Ticks: the cycle counter where it can be trusted, else CLOCK_MONOTONIC itself. */
#ifndef KFT_CLOCK_H
#define KFT_CLOCK_H

#include "cpu.h"

struct kft_clock {
	u64 quick_span;	/* as @span, but 0 if kft_arch_ticks() is not the clock */
	u64 span;	/* ticks for which a CLOCK record serves */
	u64 tick_ns;	/* times 2^32 */
	u64 per_ms;
};

extern struct kft_clock kft_clock;

void kft_clock_init(void);

/* These two run between kft_enter() and kft_leave(). */
u64 kft_ticks(struct kft_cpu *cpu);
u64 kft_ticks_and_ns(struct kft_cpu *cpu, u64 *ns);

#endif /* KFT_CLOCK_H */
