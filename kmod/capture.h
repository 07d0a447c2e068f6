/* SPDX-License-Identifier: GPL-2.0 */
/* Turns a call into an event: its arguments, caller and stack. */
#ifndef KFT_CAPTURE_H
#define KFT_CAPTURE_H

#include "calls.h"
#include "record.h"

#define KFT_ENTRY_SIZE	16	/* with near addresses and no arguments */

static __always_inline unsigned int kft_args_wanted(const struct kft_site *site)
{
	return site->nr_args & READ_ONCE(kft_live.args_mask);
}

static __always_inline u32 *kft_put_args(u32 *at, const struct kft_call *call, unsigned int count)
{
	unsigned int i;

	if (count == KFT_ARG_REGS) {
#pragma GCC unroll 8
		for (i = 0; i < KFT_ARG_REGS; i++)
			kft_put64(at + 2 * i, call->regs[kft_arg_reg(i)]);
	} else {
#pragma GCC unroll 8
		for (i = 0; i < KFT_ARG_REGS - 1; i++) {
			if (i == count)
				break;
			kft_put64(at + 2 * i, call->regs[kft_arg_reg(i)]);
		}
	}
	return at + 2 * count;
}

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
