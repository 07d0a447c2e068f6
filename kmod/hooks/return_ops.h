/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The table of operations that each kind of return hook provides. To add a kind, fill one in
 * and list it in return_kinds.c. One kind is chosen when the module is loaded.
 */
#ifndef KFT_HOOKS_RETURN_OPS_H
#define KFT_HOOKS_RETURN_OPS_H

#include "probe/return_hook.h"

/* All operations but @pause may sleep, and run under kft_config_lock. */
struct kft_return_ops {
	const char *name;	/* for the module parameter return_hooks */
	u32 max_sites;		/* how many sites can have a return hook at one time */
	bool multi_site;	/* one hook can serve many sites of one module */
	bool has_pool;		/* a hook keeps its open calls in a pool of a fixed size */
	bool blind_when_paused;	/* a paused hook sees no calls at all */
	bool paused_by_kernel;	/* the kernel itself pauses the hooks for every suspend */

	/*
	 * Hooks the function at @func, whose ftrace site is @ip, with handlers that call
	 * kft_calibration_sample(). Then calls kft_calibration_call(), and unhooks it.
	 */
	int (*calibrate)(unsigned long func, unsigned long ip);

	/*
	 * Hooks @count sites, with room for @calls open calls. kft_hook_init() must be called
	 * before the hook can fire. Returns -EOPNOTSUPP if the kernel will not hook these sites.
	 */
	struct kft_return_hook *(*attach)(struct kft_site_info *const *infos, u32 count, u32 calls);

	/* While a hook is paused, calls take nothing from its pool, and returns may go unseen. */
	void (*pause)(struct kft_return_hook *hook, bool paused);

	/*
	 * Detaches the hooks on @list, and sets @stuck in any that the kernel will not let go.
	 * The others may be passed to kfree() after kft_wait_for_writers().
	 */
	void (*detach)(struct list_head *list);
};

extern const struct kft_return_ops kft_fprobe_ops, kft_kretprobe_ops;

/*
 * For @attach: gives a new hook for the sites from @first on its id. @missed and @also_missed
 * are the kernel's counts of the calls that it passes over; the second may be NULL.
 */
void kft_hook_init(struct kft_return_hook *hook, const struct kft_site_info *first,
		   const unsigned long *missed, const int *also_missed);

#endif /* KFT_HOOKS_RETURN_OPS_H */
