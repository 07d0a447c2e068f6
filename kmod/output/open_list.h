/* SPDX-License-Identifier: GPL-2.0 */
/* Lists the open calls of all tasks, oldest first, in the blocks that uapi/kftrace.h describes. */
#ifndef KFT_OUTPUT_OPEN_LIST_H
#define KFT_OUTPUT_OPEN_LIST_H

#include "../../uapi/kftrace.h"

struct kft_open_list {
	void *blocks;		/* to be freed with kvfree() */
	size_t nr_blocks;	/* 0 if no returns are hooked, so that nothing is known */
	struct kft_listing listing;
	bool paused;
};

/*
 * Takes the calls that began by @before_ns, except those of the current task. It waits for no
 * other CPU and for no setting, since one of the calls may be spinning.
 */
int kft_open_list_take(struct kft_open_list *list, u64 before_ns);

#endif /* KFT_OUTPUT_OPEN_LIST_H */
