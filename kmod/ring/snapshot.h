/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The events that one CPU's ring held at one moment, read without consuming them.
 *
 * Up to a ring of the default size they are copied at once, if memory allows. More
 * are copied a window at a time, so what a writer overwrites first shows as a gap.
 */
#ifndef KFT_SNAPSHOT_H
#define KFT_SNAPSHOT_H

#include "buffer.h"

struct kft_snapshot {
	unsigned int cpu;
	unsigned int resizes;		/* of the rings, at that moment */
	struct kft_cursor start;
	struct kft_block *newest;	/* as it was then; NULL if there was nothing to read */

	u8 *window;
	size_t room, count;		/* in blocks */
	size_t first;			/* the number of the window's first block */
	struct kft_cursor next;		/* after the window */
	bool has_newest;		/* the window ends with that block */
};

/* After a failure too, @snapshot may be given to kft_snapshot_free(). */
int kft_snapshot_take(struct kft_snapshot *snapshot, unsigned int cpu);
void kft_snapshot_free(struct kft_snapshot *snapshot);

/* Its block @number, from 0, which lasts until the next call; NULL past the end. */
const struct kft_block *kft_snapshot_block(struct kft_snapshot *snapshot, size_t number);

#endif /* KFT_SNAPSHOT_H */
