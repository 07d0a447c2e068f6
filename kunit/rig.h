/* SPDX-License-Identifier: GPL-2.0 */
/* What the ring's suites start from: a tiny ring, its writers and one reader. */
#ifndef KFT_RIG_H
#define KFT_RIG_H

#include <kunit/test.h>

#include "selfcheck.h"

#define RIG_BLOCKS	4
#define RIG_SIZE	1000	/* of an event */
#define RIG_PER_BLOCK	8	/* such events */
#define RIG_PER_RING	(RIG_BLOCKS * RIG_PER_BLOCK)

struct rig {
	struct kft_ring ring;
	struct selfcheck_writer writer;
	struct selfcheck_reader reader;
	struct kft_block *block;	/* the reader's copy */
	void *blocks;
};

static inline void rig_start(struct rig *rig, u32 nr_blocks, bool overwrite)
{
	/* What an earlier run left would pass for events of this one. */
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
		selfcheck_write(&rig->writer, level, RIG_SIZE);
}

static inline bool rig_read(struct rig *rig)
{
	return selfcheck_read(&rig->reader, rig->block);
}

/* Returns what is wrong, or an empty string. */
static inline const char *rig_settle(struct rig *rig)
{
	return selfcheck_settle(&rig->reader, &rig->writer, rig->block) ?: "";
}

#endif /* KFT_RIG_H */
