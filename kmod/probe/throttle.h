/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Throttling keeps tracing from starving a CPU. Tracing in interrupts has a budget of time,
 * and when that is spent, first stacks and then whole events are dropped and counted.
 */
#ifndef KFT_PROBE_THROTTLE_H
#define KFT_PROBE_THROTTLE_H

#include "ring/cpu.h"

enum kft_throttle {
	KFT_THROTTLE_NONE,
	KFT_THROTTLE_STACK,	/* record the event without its stack */
	KFT_THROTTLE_EVENT,	/* count the event as lost */
};

/* Says what to drop of an event in an interrupt, and sets *@start to the present time. */
enum kft_throttle kft_throttle_begin(struct kft_cpu *cpu, u64 *start);

/* Charges the time since @start to the CPU's budget. */
void kft_throttle_charge(struct kft_cpu *cpu, u64 start);

#endif /* KFT_PROBE_THROTTLE_H */
