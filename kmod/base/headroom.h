/* SPDX-License-Identifier: GPL-2.0 */
/* Checks to make before a large allocation, because one too large wakes the OOM killer. */
#ifndef KFT_BASE_HEADROOM_H
#define KFT_BASE_HEADROOM_H

#include <linux/mm.h>

static inline u64 kft_available_bytes(void)
{
	return (u64)si_mem_available() << PAGE_SHIFT;
}

/* What can be taken and still leave the workload a quarter of the memory that is available. */
static inline u64 kft_headroom_bytes(void)
{
	return kft_available_bytes() / 4 * 3;
}

static inline bool kft_has_headroom(u64 bytes)
{
	return bytes < kft_headroom_bytes();
}

#endif /* KFT_BASE_HEADROOM_H */
