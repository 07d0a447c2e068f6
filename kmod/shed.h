/* SPDX-License-Identifier: GPL-2.0 */
/* Keeps tracing from starving a CPU: in interrupts it has a budget of time. */
#ifndef KFT_SHED_H
#define KFT_SHED_H

#include "cpu.h"

enum kft_shed {
	KFT_SHED_NOTHING,
	KFT_SHED_STACK,
	KFT_SHED_EVENT,
};

/* Says what an event in an interrupt must do without; sets *@start for the charge. */
enum kft_shed kft_shed_begin(struct kft_cpu *cpu, u64 *start);
void kft_shed_charge(struct kft_cpu *cpu, u64 start);

#endif /* KFT_SHED_H */
