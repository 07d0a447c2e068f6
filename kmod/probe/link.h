/* SPDX-License-Identifier: GPL-2.0 */
/* A link, which is a driver's own hand-off from one traced function to another. */
#ifndef KFT_PROBE_LINK_H
#define KFT_PROBE_LINK_H

#include "fetch.h"
#include "lib/pattern.h"

#define KFT_LINK_NAME_MAX	32

struct kft_link_end {
	struct kft_pattern pattern;
	const struct kft_fetch_prog *prog;	/* its first value is the key */
};

/* A "+link" line. It stays until kftrace is unloaded, because waiters refer to it. */
struct kft_link {
	struct list_head node;
	char name[KFT_LINK_NAME_MAX];
	unsigned long channel;		/* the same for all links with this name */
	bool device, fresh;
	/* If the right one has no @prog, the left one's second value is a callback. */
	struct kft_link_end ends[2];
	char text[];
};

#endif /* KFT_PROBE_LINK_H */
