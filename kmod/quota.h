/* SPDX-License-Identifier: GPL-2.0 */
/* max_calls: how many outermost calls are recorded, each with all beneath it. */
#ifndef KFT_QUOTA_H
#define KFT_QUOTA_H

#include "cpu.h"

struct kft_quota {
	unsigned long limit;	/* 0 for none */
	atomic_long_t left;
	atomic_long_t done;
};

extern struct kft_quota kft_quota;

static inline bool kft_quota_take(void)
{
	return atomic_long_dec_if_positive(&kft_quota.left) >= 0;
}

/* A call that was taken is over, or nothing will tell when it is. */
static inline void kft_quota_done(void)
{
	/* Whoever sees the count may stop reading: the events come first. */
	smp_mb__before_atomic();
	atomic_long_inc(&kft_quota.done);
}

static inline void kft_quota_set(unsigned long limit)
{
	WRITE_ONCE(kft_quota.limit, limit);
	atomic_long_set(&kft_quota.done, 0);
	atomic_long_set(&kft_quota.left, limit);
	smp_mb__before_atomic();	/* pairs with kft_detours() */
	assign_bit(KFT_DETOUR_QUOTA, &kft_live.detours, limit);
}

#endif /* KFT_QUOTA_H */
