// SPDX-License-Identifier: GPL-2.0
#include "base/headroom.h"
#include "pools.h"
#include "return_kinds.h"
#include "symbols/images.h"

/* Calls in progress that all the hooks of single sites have room for, beyond their least. */
#define CALLS_SHARED	SZ_128K
#define CALLS_LEAST	32U
#define CALLS_MOST	SZ_64K
#define FEW_ROOTS	256
#define MEMORY_SHARE	8
#define KERNELS_PART	64	/* of a pool's object, at most */

u64 kft_pools_held;

u64 kft_pools_budget(void)
{
	return (kft_available_bytes() + kft_pools_held) / MEMORY_SHARE;
}

u64 kft_pool_bytes(u32 calls)
{
	if (!kft_return_ops->has_pool)
		return 0;
	return kft_return_pool_bytes(calls, KERNELS_PART + sizeof(struct kft_return_data));
}

u32 kft_pools_site_limit(void)
{
	if (kft_return_ops->multi_site)
		return kft_return_ops->max_sites;
	/* A part stays free, as the budget shrinks with what is allocated before the hooks are. */
	return min_t(u64, kft_return_ops->max_sites,
		     kft_pools_budget() / 4 * 3 / (kft_pool_bytes(CALLS_LEAST) ?: 1));
}

/* Every thread could be asleep in a root; few are in any one of a thousand functions. */
static u32 calls_wanted(const struct kft_pool_plan *plan, const struct kft_site_info *first, u32 count)
{
	u32 everyone = 2 * max(plan->threads, 256U);

	if (count > 1)
		return min_t(u32, everyone * min(count, first->image->id ? 8U : 32U), CALLS_MOST);
	if (first->site->flags & KFT_SITE_ROOT && plan->roots <= FEW_ROOTS)
		return min_t(u32, everyone, CALLS_MOST);
	return min_t(u32, clamp(CALLS_SHARED / plan->sites, CALLS_LEAST, everyone), CALLS_MOST);
}

u32 kft_pool_calls(const struct kft_pool_plan *plan, const struct kft_site_info *first, u32 count)
{
	return max(calls_wanted(plan, first, count) >> plan->halvings, CALLS_LEAST);
}

bool kft_pools_shrink(struct kft_pool_plan *plan)
{
	return CALLS_MOST >> ++plan->halvings >= CALLS_LEAST;
}
