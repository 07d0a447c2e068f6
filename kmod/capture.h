/* SPDX-License-Identifier: GPL-2.0 */
/* Turns a call into an event: its arguments, caller and stack. */
#ifndef KFT_CAPTURE_H
#define KFT_CAPTURE_H

#include "calls.h"
#include "record.h"

#define KFT_ENTRY_SIZE	16	/* with near addresses and no arguments */

static __always_inline void kft_put_some_args(u32 *at, const struct kft_call *call,
					      unsigned int first, unsigned int end,
					      unsigned int count)
{
	unsigned int i;

#pragma GCC unroll 8
	for (i = first; i < end; i++) {
		if (i >= count)
			break;
		kft_put64(at + 2 * i, call->regs[kft_arg_reg(i)]);
	}
}

/* Three ways in, so that the compiler can drop most of the tests of @count. */
static __always_inline u32 *kft_put_args(u32 *at, const struct kft_call *call, unsigned int count)
{
	if (count < 3) {
		kft_put_some_args(at, call, 0, 2, count);
	} else {
		kft_put_some_args(at, call, 0, 3, 3);
		if (count == KFT_ARG_REGS)
			kft_put_some_args(at, call, 3, KFT_ARG_REGS, KFT_ARG_REGS);
		else
			kft_put_some_args(at, call, 3, KFT_ARG_REGS - 1, count);
	}
	return at + 2 * count;
}

/* As kft_condition_holds(), within the budget for interrupts. */
bool kft_capture_condition(const struct kft_writer *writer, const struct kft_settings *settings,
			   const struct kft_call *call);

/* In place of a nesting word, for an event outside any graph. */
#define KFT_FLAT	0

/*
 * Records the entry of @call or counts it as lost, and sets *@ticks. Returns
 * false if it was shed. May correct call->caller.
 */
bool kft_capture_entry(const struct kft_writer *writer, const struct kft_site *site,
		       struct kft_call *call, u32 nesting, u64 *ticks);

void kft_capture_exit(const struct kft_writer *writer, const struct kft_return *pending,
		      const unsigned long *regs);

#endif /* KFT_CAPTURE_H */
