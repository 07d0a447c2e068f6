/* SPDX-License-Identifier: GPL-2.0 */
/* max_calls: how many outermost calls are recorded, each with all beneath it. */
#ifndef KFT_CALL_LIMIT_H
#define KFT_CALL_LIMIT_H

#include "ring/cpu.h"

struct kft_call_limit {
	unsigned long limit;	/* 0 for none */
	u32 serial;		/* of the setting */
	atomic_long_t left;
	atomic_long_t done;
};

extern struct kft_call_limit kft_call_limit;

/* Returns the value for kft_call_limit_done(), or 0 if no call is left. */
static inline u32 kft_call_limit_take(void)
{
	if (atomic_long_dec_if_positive(&kft_call_limit.left) < 0)
		return 0;
	return READ_ONCE(kft_call_limit.serial);
}

/* A call that was taken is over, or nothing will tell when it is. */
static inline void kft_call_limit_done(u32 serial)
{
	/* Whoever sees the count may stop reading: the events come first. */
	smp_mb__before_atomic();
	if (serial == READ_ONCE(kft_call_limit.serial))
		atomic_long_inc(&kft_call_limit.done);
}

static inline void kft_call_limit_set(unsigned long limit)
{
	WRITE_ONCE(kft_call_limit.limit, limit);
	WRITE_ONCE(kft_call_limit.serial, kft_call_limit.serial + 1);
	atomic_long_set(&kft_call_limit.done, 0);
	/* Pairs with the full barrier of a successful take. */
	atomic_long_set_release(&kft_call_limit.left, limit);
	smp_mb__before_atomic();	/* pairs with kft_slow_flags() */
	assign_bit(KFT_SLOW_CALL_LIMIT, &kft_live.slow_flags, limit);
}

#endif /* KFT_CALL_LIMIT_H */
