/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Sizes the pools in which the kernel keeps hooked calls until they return. Each hook has
 * its own, and from Linux 6.7 that takes a page or more for every possible CPU.
 */
#ifndef KFT_HOOKS_POOLS_H
#define KFT_HOOKS_POOLS_H

#include "probe/sites.h"

/* What the pools of one change of the hooks are sized by. */
struct kft_pool_plan {
	u32 threads;
	u32 roots;
	u32 sites;		/* how many sites want a return hook */
	unsigned int halvings;	/* how often the pools are halved to fit the budget */
};

/* The bytes in the pools of all hooks. It changes under kft_config_lock. */
extern u64 kft_pools_held;

/* How many bytes all pools together may take now. */
u64 kft_pools_budget(void);

/* How many sites can have a return hook, given the kind of hook and the budget. */
u32 kft_pools_site_limit(void);

/* How many open calls a hook on @count sites, from @first on, needs room for. */
u32 kft_pool_calls(const struct kft_pool_plan *plan, const struct kft_site_info *first, u32 count);

/* Halves the plan's pools. Returns false if they cannot get any smaller. */
bool kft_pools_shrink(struct kft_pool_plan *plan);

/* The most memory that a pool for @calls open calls takes. */
u64 kft_pool_bytes(u32 calls);

#endif /* KFT_HOOKS_POOLS_H */
