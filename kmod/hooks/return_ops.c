// SPDX-License-Identifier: GPL-2.0
#include "return_ops.h"

void kft_hook_init(struct kft_return_hook *hook, const struct kft_site_info *first,
		   const unsigned long *missed, const int *also_missed)
{
	static const int none;
	static u32 last_id;

	lockdep_assert_held(&kft_config_lock);
	hook->id = ++last_id;
	hook->fetches = kft_site_fetches_at_return(first->site);
	hook->missed = missed;
	hook->also_missed = also_missed ?: &none;
}
