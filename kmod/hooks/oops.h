/* SPDX-License-Identifier: GPL-2.0 */
/* The warn, oops and panic triggers: hooks on the kernel functions that begin those reports. */
#ifndef KFT_HOOKS_OOPS_H
#define KFT_HOOKS_OOPS_H

#include "probe/trigger.h"

/* What prints kftrace's own report on the console after an oops or a panic. */
struct kft_crash_ops {
	/* Allocates, or frees, all that a report needs. It runs under kft_config_lock. */
	int (*set_armed)(bool armed);

	/* Runs as the kernel begins its own report. @recording says that the ring is up to date. */
	void (*note)(const struct kft_writer *writer, const struct kft_trigger_ctx *ctx,
		     const struct kft_stack *stack, bool recording);

	/* Prints what was noted, unless that has been done. Preemption is off. */
	void (*print)(void);
};

void kft_oops_hooks_init(const struct kft_crash_ops *crash_ops);

/* The first adds what @set needs, and the second removes the rest. Both need kft_config_lock. */
int kft_oops_hooks_prepare(const struct kft_triggers *set);
void kft_oops_hooks_commit(const struct kft_triggers *set);

#endif /* KFT_HOOKS_OOPS_H */
