/* SPDX-License-Identifier: GPL-2.0 */
/* Keeps tracing from starving a CPU: in interrupts it has a budget of time. */
#ifndef KFT_THROTTLE_H
#define KFT_THROTTLE_H

#include "ring/cpu.h"

enum kft_throttle {
	KFT_THROTTLE_NONE,
	KFT_THROTTLE_STACK,
	KFT_THROTTLE_EVENT,
};

/* Says what an event in an interrupt must do without; sets *@start for the charge. */
enum kft_throttle kft_throttle_begin(struct kft_cpu *cpu, u64 *start);
void kft_throttle_charge(struct kft_cpu *cpu, u64 start);

#endif /* KFT_THROTTLE_H */
