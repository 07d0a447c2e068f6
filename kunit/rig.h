/* SPDX-License-Identifier: GPL-2.0 */
/* The test rig of the ring's suites: a tiny ring, with a self-checking writer and reader. */
#ifndef KFT_KUNIT_RIG_H
#define KFT_KUNIT_RIG_H

#include <kunit/test.h>

#include "selfcheck.h"

#define RIG_BLOCKS	4
#define RIG_EVENT_SIZE	1000
#define RIG_PER_BLOCK	8	/* how many events of that size fit a block */
#define RIG_PER_RING	(RIG_BLOCKS * RIG_PER_BLOCK)

struct rig {
	struct kft_ring ring;
	struct selfcheck_writer writer;
	struct selfcheck_reader reader;
	struct kft_block *block;	/* the reader's copy of the last block that it read */
	void *blocks;
};

static inline void rig_start(struct rig *rig, u32 nr_blocks, bool overwrite)
{
	/* Events that an earlier run left behind could be mistaken for new ones. */
	memset(rig->blocks, 0xa5, nr_blocks * KFT_BLOCK_SIZE);
	kft_ring_init(&rig->ring, rig->blocks, nr_blocks, overwrite);
	rig->writer = (struct selfcheck_writer){ .ring = &rig->ring };
	rig->reader = (struct selfcheck_reader){ .ring = &rig->ring };
}

static inline struct rig *rig_new(struct kunit *test, bool overwrite)
{
	struct rig *rig = kunit_kzalloc(test, sizeof(*rig), GFP_KERNEL);

	KUNIT_ASSERT_NOT_NULL(test, rig);
	rig->block = kunit_kzalloc(test, KFT_BLOCK_SIZE, GFP_KERNEL);
	rig->blocks = kunit_kcalloc(test, RIG_BLOCKS, KFT_BLOCK_SIZE, GFP_KERNEL);
	KUNIT_ASSERT_TRUE(test, rig->block && rig->blocks);
	rig_start(rig, RIG_BLOCKS, overwrite);
	return rig;
}

static inline void rig_write(struct rig *rig, unsigned int level, unsigned int count)
{
	while (count--)
		selfcheck_write(&rig->writer, level, RIG_EVENT_SIZE);
}

static inline bool rig_read(struct rig *rig)
{
	return selfcheck_read(&rig->reader, rig->block);
}

/* Reads all that is left. Returns a description of the first error, or an empty string. */
static inline const char *rig_drain(struct rig *rig)
{
	return selfcheck_drain(&rig->reader, &rig->writer, rig->block) ?: "";
}

#endif /* KFT_KUNIT_RIG_H */
