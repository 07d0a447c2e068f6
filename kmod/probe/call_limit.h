/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Implements the max_calls file: only that many outermost calls are recorded, each with all
 * the calls beneath it.
 */
#ifndef KFT_PROBE_CALL_LIMIT_H
#define KFT_PROBE_CALL_LIMIT_H

#include "ring/cpu.h"

struct kft_call_limit {
	unsigned long limit;	/* 0 if there is no limit */
	u32 serial;		/* changes at each write, so that older calls do not count */
	atomic_long_t left;	/* calls that may still begin */
	atomic_long_t done;	/* calls that have ended */
};

extern struct kft_call_limit kft_call_limit;

/* Uses up one call. Returns the value for kft_call_limit_done(), or 0 if none was left. */
static inline u32 kft_call_limit_take(void)
{
	if (atomic_long_dec_if_positive(&kft_call_limit.left) < 0)
		return 0;
	return READ_ONCE(kft_call_limit.serial);
}

/* Counts a call as done, because it has returned or because its return will not be seen. */
static inline void kft_call_limit_done(u32 serial)
{
	/* A reader stops when it sees the full count, so the events must be visible first. */
	smp_mb__before_atomic();
	if (serial == READ_ONCE(kft_call_limit.serial))
		atomic_long_inc(&kft_call_limit.done);
}

static inline void kft_call_limit_set(unsigned long limit)
{
	WRITE_ONCE(kft_call_limit.limit, limit);
	WRITE_ONCE(kft_call_limit.serial, kft_call_limit.serial + 1);
	atomic_long_set(&kft_call_limit.done, 0);
	/* Pairs with the full barrier in kft_call_limit_take(), which then reads @serial. */
	atomic_long_set_release(&kft_call_limit.left, limit);
	smp_mb__before_atomic();	/* pairs with kft_slow_flags() */
	assign_bit(KFT_SLOW_CALL_LIMIT, &kft_live.slow_flags, limit);
}

#endif /* KFT_PROBE_CALL_LIMIT_H */
