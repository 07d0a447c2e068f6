/* SPDX-License-Identifier: GPL-2.0 */
/* For the unwinders: the return addresses that our own hooks have replaced. */
#ifndef KFT_HOOKED_H
#define KFT_HOOKED_H

#include <linux/types.h>

struct kft_scope;

/* Where the last search of one walk ended. It starts as zeroes. */
struct kft_hooked {
	const struct kft_scope *scope;
	unsigned int depth;
};

/* Where the current task's call at @place will return to, or 0 if we have not hooked it. */
unsigned long kft_hooked_caller(struct kft_hooked *cursor, unsigned long place);

#endif /* KFT_HOOKED_H */
