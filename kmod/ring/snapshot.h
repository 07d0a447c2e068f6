/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A snapshot is the events that one CPU's ring held at one moment, read without consuming
 * them.
 *
 * A ring of up to the default size is copied at once, if memory allows. A larger one is copied
 * a window at a time, and whatever a writer overwrites meanwhile shows as a gap.
 */
#ifndef KFT_RING_SNAPSHOT_H
#define KFT_RING_SNAPSHOT_H

#include "buffer.h"

struct kft_snapshot {
	unsigned int cpu;
	unsigned int resizes;		/* kft_buffer_resizes() at that moment */
	struct kft_cursor start;
	struct kft_block *newest;	/* a copy; NULL if there was nothing to read */

	u8 *window;
	size_t room, count;		/* in blocks */
	size_t first;			/* the number of the window's first block */
	struct kft_cursor next;		/* where the next window begins */
	bool has_newest;		/* the window ends with @newest */
};

/* After a failure too, @snapshot may be given to kft_snapshot_free(). */
int kft_snapshot_take(struct kft_snapshot *snapshot, unsigned int cpu);
void kft_snapshot_free(struct kft_snapshot *snapshot);

/* Returns block @number, counted from 0, or NULL past the end. It is valid until the next call. */
const struct kft_block *kft_snapshot_block(struct kft_snapshot *snapshot, size_t number);

#endif /* KFT_RING_SNAPSHOT_H */
