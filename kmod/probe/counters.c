// SPDX-License-Identifier: GPL-2.0
#include "counters.h"
#include "scope_table.h"
#include "task_filter.h"

atomic_long_t kft_suspend_unrecorded;

static void count_if_suspended(void)
{
	unsigned long slow_flags = kft_slow_flags();

	if ((slow_flags & KFT_NOT_RECORDING) == BIT(KFT_SLOW_SUSPENDED) &&
	    kft_task_is_traced(slow_flags))
		atomic_long_inc(&kft_suspend_unrecorded);
}

void kft_suspend_count_call(unsigned long ip)
{
	const struct kft_site *site = kft_site_find(kft_sites_live(), ip);

	if (site && (!(site->flags & KFT_SITE_NEEDS_ROOT) || kft_is_in_scope(KFT_LEVEL_TASK)))
		count_if_suspended();
}

void kft_suspend_count_return(void)
{
	count_if_suspended();
}
