/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A writer of events whose contents follow from their number and position, and a reader that uses
 * this to detect any event that is torn, repeated or missing. The code needs only ring.h and plain
 * C, so that selftests/ring/ can build it in user space too.
 */
#ifndef KFT_KUNIT_SELFCHECK_H
#define KFT_KUNIT_SELFCHECK_H

#include "../kmod/ring/ring.h"

#define SELFCHECK_LEVELS	4
#define SELFCHECK_MIN_SIZE	12

/* The counts of one interrupt level. A writer must not interrupt another of the same level. */
struct selfcheck_level {
	u64 tried;
	u64 stored;
	u64 nested;		/* how many of the tries interrupted another writer */
};

/* A writer and a reader both start with @ring set and every other field zero. */
struct selfcheck_writer {
	struct kft_ring *ring;
	struct selfcheck_level levels[SELFCHECK_LEVELS];
};

struct selfcheck_reader {
	struct kft_ring *ring;
	struct kft_cursor cursor;
	u64 read;
	u64 lost;
	u64 overwritten;
	u64 missed;		/* how many event numbers were skipped */
	u32 next[SELFCHECK_LEVELS];	/* the number that each level's next event should have */
	const char *error;	/* describes the first error found, or is NULL */
};

/*
 * Writes an event of @size bytes, a multiple of 4 up to KFT_RECORD_MAX. Returns
 * false if it was counted as lost. Writers may nest, but not run in parallel.
 */
bool selfcheck_write(struct selfcheck_writer *writer, unsigned int level, u32 size);

/*
 * Reads one block into @block, a buffer of KFT_BLOCK_SIZE, and checks it. Does
 * not release it. Returns false if there is nothing new to read, or on an error.
 */
bool selfcheck_read(struct selfcheck_reader *reader, struct kft_block *block);

/* Once the writers have stopped, reads the rest and checks the totals. Returns an error or NULL. */
const char *selfcheck_drain(struct selfcheck_reader *reader,
			    const struct selfcheck_writer *writer, struct kft_block *block);

#endif /* KFT_KUNIT_SELFCHECK_H */
