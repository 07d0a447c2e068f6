/* SPDX-License-Identifier: GPL-2.0 */
/* max_calls: how many outermost calls are recorded, each with all beneath it. */
#ifndef KFT_QUOTA_H
#define KFT_QUOTA_H

#include "cpu.h"

struct kft_quota {
	unsigned long limit;	/* 0 for none */
	u32 serial;		/* of the setting */
	atomic_long_t left;
	atomic_long_t done;
};

extern struct kft_quota kft_quota;

/* Returns the value for kft_quota_done(), or 0 if no call is left. */
static inline u32 kft_quota_take(void)
{
	return atomic_long_dec_if_positive(&kft_quota.left) < 0 ? 0 : READ_ONCE(kft_quota.serial);
}

/* A call that was taken is over, or nothing will tell when it is. */
static inline void kft_quota_done(u32 serial)
{
	/* Whoever sees the count may stop reading: the events come first. */
	smp_mb__before_atomic();
	if (serial == READ_ONCE(kft_quota.serial))
		atomic_long_inc(&kft_quota.done);
}

static inline void kft_quota_set(unsigned long limit)
{
	WRITE_ONCE(kft_quota.limit, limit);
	WRITE_ONCE(kft_quota.serial, kft_quota.serial + 1);
	atomic_long_set(&kft_quota.done, 0);
	/* Pairs with the full barrier of a successful take. */
	atomic_long_set_release(&kft_quota.left, limit);
	smp_mb__before_atomic();	/* pairs with kft_detours() */
	assign_bit(KFT_DETOUR_QUOTA, &kft_live.detours, limit);
}

#endif /* KFT_QUOTA_H */
