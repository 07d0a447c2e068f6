/* SPDX-License-Identifier: GPL-2.0 */
/*
 * An event records whether the traced code had preemption off. A return hook's handlers must
 * therefore know how often the kernel itself disabled it on the way to them. No header says,
 * and it changes even within a stable series. So one call is hooked and made with preemption
 * on, and the handlers note what they find.
 */
#ifndef KFT_HOOKS_CALIBRATE_H
#define KFT_HOOKS_CALIBRATE_H

#include "return_ops.h"

/* What the kernel holds around one of a return hook's two handlers. */
struct kft_handler_context {
	u8 held;		/* preempt_disable()s, apart from those of recursion locks */
	u8 locks;		/* ftrace's recursion locks; too low a count only costs time */
	unsigned long plain;	/* for kft_preempt_is(), when the traced code holds nothing */
};

extern struct kft_handler_context kft_at_call, kft_at_return;

/*
 * Fills in those two, unless that is done. Returns -EOPNOTSUPP if hooks of this kind do not
 * work. Needs kft_config_lock.
 */
int kft_calibrate(const struct kft_return_ops *ops);

/* For @ops->calibrate(): makes the call. */
void kft_calibration_call(void);

/* For its handlers, with &kft_at_call or &kft_at_return. Returns whether the call is that one. */
bool kft_calibration_sample(struct kft_handler_context *context);

#endif /* KFT_HOOKS_CALIBRATE_H */
