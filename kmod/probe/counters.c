// SPDX-License-Identifier: GPL-2.0
#include "counters.h"
#include "scope.h"
#include "task_filter.h"

struct kft_suspend kft_suspend;

static void count_if_suspended(void)
{
	unsigned long slow_flags = kft_slow_flags();

	if ((slow_flags & KFT_NOT_RECORDING) == BIT(KFT_SLOW_SUSPENDED) &&
	    kft_task_is_traced(slow_flags))
		atomic_long_inc(&kft_suspend.unrecorded);
}

void kft_suspend_count_call(const struct kft_return_hook *hook, unsigned long ip)
{
	const struct kft_sites *sites = kft_sites_live();
	const struct kft_site *site = kft_site_find(sites, ip);

	/* While the return hooks are paused, only one hook sees a call, so any hook counts it. */
	if (!site || !(READ_ONCE(kft_suspend.hooks_paused) || kft_hook_owns_call(hook, site)))
		return;
	if (!(site->flags & KFT_SITE_NEEDS_ROOT) || kft_scope_find(kft_scope_key(current, 0)))
		count_if_suspended();
}

void kft_suspend_count_return(void)
{
	count_if_suspended();
}
