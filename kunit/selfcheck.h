/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Events that prove their own integrity, with a writer and a checking reader.
 * Uses only ring.h and plain C, so that it builds wherever the ring does.
 */
#ifndef KFT_SELFCHECK_H
#define KFT_SELFCHECK_H

#include "ring/ring.h"

#define SELFCHECK_LEVELS	4
#define SELFCHECK_MIN_SIZE	12

/* A level must not interrupt itself. */
struct selfcheck_level {
	u64 tried;
	u64 stored;
	u64 nested;		/* tries that interrupted another writer */
};

/* Both start zeroed, but for @ring. */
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
	u64 missed;		/* numbers that the events read have jumped over */
	u32 next[SELFCHECK_LEVELS];
	const char *fault;	/* the first thing that was wrong, or NULL */
};

/*
 * Writes an event of @size bytes, a multiple of 4 up to KFT_RECORD_MAX. Returns
 * false if it was counted as lost. Writers may nest, but not run side by side.
 */
bool selfcheck_write(struct selfcheck_writer *writer, unsigned int level, u32 size);

/*
 * Reads one block into @block, a buffer of KFT_BLOCK_SIZE, and checks it. Does
 * not release it. Returns false if there is no news, or there is a fault.
 */
bool selfcheck_read(struct selfcheck_reader *reader, struct kft_block *block);

/* With the writers at rest: consumes the rest, and returns what is wrong, or NULL. */
const char *selfcheck_settle(struct selfcheck_reader *reader,
			     const struct selfcheck_writer *writer, struct kft_block *block);

#endif /* KFT_SELFCHECK_H */
