// SPDX-License-Identifier: GPL-2.0
#include "base/headroom.h"
#include "pools.h"
#include "return_kinds.h"
#include "symbols/images.h"

/* Hooks of a single site share room for this many open calls, but each gets CALLS_MIN. */
#define CALLS_SHARED	SZ_128K
#define CALLS_MIN	32U
#define CALLS_MAX	SZ_64K
#define FEW_ROOTS	256
#define MEMORY_SHARE	8
#define KERNEL_HEADER_MAX	64	/* the kernel's own part of each object in a pool */

u64 kft_pools_held;

u64 kft_pools_budget(void)
{
	return (kft_available_bytes() + kft_pools_held) / MEMORY_SHARE;
}

u64 kft_pool_bytes(u32 calls)
{
	if (!kft_return_ops->has_pool)
		return 0;
	return kft_return_pool_bytes(calls, KERNEL_HEADER_MAX + sizeof(struct kft_return_data));
}

u32 kft_pools_site_limit(void)
{
	if (kft_return_ops->multi_site)
		return kft_return_ops->max_sites;
	/* Leave a margin, since what is allocated before the hooks reduces the budget. */
	return min_t(u64, kft_return_ops->max_sites,
		     kft_pools_budget() / 4 * 3 / (kft_pool_bytes(CALLS_MIN) ?: 1));
}

/* Any thread may sleep in a root, but few are in any one of a thousand other functions. */
static u32 calls_wanted(const struct kft_pool_plan *plan, const struct kft_site_info *first,
			u32 count)
{
	u32 all_threads = 2 * max(plan->threads, 256U);

	if (count > 1)
		return min_t(u32, all_threads * min(count, first->image->id ? 8U : 32U), CALLS_MAX);
	if (first->site->flags & KFT_SITE_ROOT && plan->roots <= FEW_ROOTS)
		return min_t(u32, all_threads, CALLS_MAX);
	return min_t(u32, clamp(CALLS_SHARED / plan->sites, CALLS_MIN, all_threads), CALLS_MAX);
}

u32 kft_pool_calls(const struct kft_pool_plan *plan, const struct kft_site_info *first, u32 count)
{
	return max(calls_wanted(plan, first, count) >> plan->halvings, CALLS_MIN);
}

bool kft_pools_shrink(struct kft_pool_plan *plan)
{
	return CALLS_MAX >> ++plan->halvings >= CALLS_MIN;
}
