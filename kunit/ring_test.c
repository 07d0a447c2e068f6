// SPDX-License-Identifier: GPL-2.0
/* Tests the ring with one writer and one reader that take turns. */
#include "rig.h"
#include "suites.h"

static void expect_totals(struct kunit *test, struct rig *rig, u64 read, u64 lost, u64 overwritten)
{
	KUNIT_EXPECT_STREQ(test, rig_drain(rig), "");
	KUNIT_EXPECT_EQ(test, rig->reader.read, read);
	KUNIT_EXPECT_EQ(test, rig->reader.lost, lost);
	KUNIT_EXPECT_EQ(test, rig->reader.overwritten, overwritten);
}

static void wraps_with_every_size(struct kunit *test)
{
	struct rig *rig = rig_new(test, false);
	unsigned int mode, count;
	u32 size;

	for (mode = 0; mode < 2; mode++) {
		rig_start(rig, 3, mode);
		KUNIT_EXPECT_FALSE(test, rig_read(rig));
		for (count = 0, size = SELFCHECK_MIN_SIZE; size <= KFT_RECORD_MAX; size += 4) {
			selfcheck_write(&rig->writer, 0, size);
			if (++count % 5 == 0)
				KUNIT_ASSERT_STREQ(test, rig_drain(rig), "");
		}
		expect_totals(test, rig, count, 0, 0);
		KUNIT_EXPECT_GT(test, rig->reader.cursor.seq, 4 * 3);
	}
}

static void block_is_never_filled_to_its_end(struct kunit *test)
{
	u32 room = KFT_BLOCK_SIZE - sizeof(struct kft_block) - RIG_PER_BLOCK * RIG_EVENT_SIZE;
	struct rig *rig = rig_new(test, false);
	u32 spare;

	for (spare = 0; spare <= 4; spare += 4) {
		rig_start(rig, RIG_BLOCKS, false);
		rig_write(rig, 0, RIG_PER_BLOCK);
		selfcheck_write(&rig->writer, 0, room - spare);
		expect_totals(test, rig, RIG_PER_BLOCK + 1, 0, 0);
		KUNIT_EXPECT_EQ(test, rig->reader.cursor.seq, spare ? 0 : 1);
	}
}

static void dropping_keeps_the_oldest(struct kunit *test)
{
	struct rig *rig = rig_new(test, false);

	rig_write(rig, 0, 1000);
	KUNIT_EXPECT_EQ(test, kft_ring_expired(&rig->ring), 0);
	expect_totals(test, rig, RIG_PER_RING, 1000 - RIG_PER_RING, 0);
}

static void overwriting_keeps_the_newest(struct kunit *test)
{
	struct rig *rig = rig_new(test, true);

	rig_write(rig, 0, 1000);
	KUNIT_EXPECT_EQ(test, kft_ring_expired(&rig->ring), 1000 - RIG_PER_RING);
	expect_totals(test, rig, RIG_PER_RING, 0, 1000 - RIG_PER_RING);
	KUNIT_EXPECT_EQ(test, rig->reader.next[0], 1000);
}

static void only_a_release_makes_room(struct kunit *test)
{
	struct rig *rig = rig_new(test, false);

	rig_write(rig, 0, RIG_PER_RING);
	KUNIT_ASSERT_TRUE(test, rig_read(rig));
	KUNIT_EXPECT_FALSE(test, selfcheck_write(&rig->writer, 0, RIG_EVENT_SIZE));
	kft_ring_release(&rig->ring, &rig->reader.cursor);
	rig_write(rig, 0, RIG_PER_BLOCK + 1);
	expect_totals(test, rig, RIG_PER_RING + RIG_PER_BLOCK, 2, 0);
}

static void totals_hold_as_the_mode_changes(struct kunit *test)
{
	struct rig *rig = rig_new(test, false);

	rig_write(rig, 0, RIG_PER_RING + 5);
	rig->ring.overwrite = true;
	rig_write(rig, 0, RIG_PER_BLOCK);
	rig->ring.overwrite = false;
	rig_write(rig, 0, 2);
	expect_totals(test, rig, RIG_PER_RING, 7, RIG_PER_BLOCK);
}

static void open_block_is_read_in_parts(struct kunit *test)
{
	static const struct {
		u16 written, seq, skip, events;
	} parts[] = {
		{ 3, 0, 0, 3 }, { 2, 0, 3, 5 }, { 4, 0, 5, 8 }, { 0, 1, 0, 1 }, { 7, 1, 1, 8 },
		/* Block 1 has been read to its end, so the reader skips it. */
		{ 1, 2, 0, 1 },
	};
	struct rig *rig = rig_new(test, false);
	struct kft_block *block = rig->block;
	unsigned int i;

	for (i = 0; i < ARRAY_SIZE(parts); i++) {
		rig_write(rig, 0, parts[i].written);
		KUNIT_ASSERT_TRUE(test, rig_read(rig));
		KUNIT_EXPECT_EQ(test, block->seq, parts[i].seq);
		KUNIT_EXPECT_EQ(test, block->skip, parts[i].skip);
		KUNIT_EXPECT_EQ(test, block->events, parts[i].events);
		KUNIT_EXPECT_NULL(test, memchr_inv((u8 *)block + block->used, 0,
						   KFT_BLOCK_SIZE - block->used));
	}
	expect_totals(test, rig, 17, 0, 0);
}

static void read_part_is_not_counted_overwritten(struct kunit *test)
{
	struct rig *rig = rig_new(test, true);

	rig_write(rig, 0, 3);
	KUNIT_ASSERT_TRUE(test, rig_read(rig));
	rig_write(rig, 0, RIG_PER_RING + RIG_PER_BLOCK - 3);
	expect_totals(test, rig, RIG_PER_RING + 3, 0, RIG_PER_BLOCK - 3);
}

static void trailing_losses_are_reported_once(struct kunit *test)
{
	struct rig *rig = rig_new(test, false);

	rig_write(rig, 0, 2);
	KUNIT_ASSERT_TRUE(test, rig_read(rig));
	kft_ring_lose(&rig->ring, KFT_LOST_SHED, 5);
	kft_ring_lose(&rig->ring, KFT_LOST_NESTED, 1);
	KUNIT_ASSERT_TRUE(test, rig_read(rig));
	KUNIT_EXPECT_EQ(test, rig->block->skip, rig->block->events);
	KUNIT_EXPECT_EQ(test, rig->block->lost_start, 0);
	KUNIT_EXPECT_EQ(test, rig->block->lost_end, 6);
	KUNIT_EXPECT_EQ(test, rig->block->causes, BIT(KFT_LOST_SHED) | BIT(KFT_LOST_NESTED));
	KUNIT_EXPECT_FALSE(test, rig_read(rig));
}

static void end_cursor_sees_only_the_future(struct kunit *test)
{
	struct rig *rig = rig_new(test, true);
	struct kft_cursor end;

	rig_write(rig, 0, RIG_PER_RING + 3);
	kft_ring_lose(&rig->ring, KFT_LOST_SHED, 2);
	end = kft_ring_end(&rig->ring);
	KUNIT_EXPECT_EQ(test, end.events, RIG_PER_RING + 3);
	KUNIT_EXPECT_EQ(test, end.lost, 2);
	KUNIT_EXPECT_FALSE(test, kft_ring_read(&rig->ring, &end, rig->block));
	rig_write(rig, 0, 1);
	KUNIT_ASSERT_TRUE(test, kft_ring_read(&rig->ring, &end, rig->block));
	KUNIT_EXPECT_EQ(test, rig->block->events - rig->block->skip, 1);
	KUNIT_EXPECT_EQ(test, rig->block->overwritten, 0);
}

/* The other cases rely on the reader to notice damage, so this one tests the reader. */
static void checker_sees_any_damaged_word(struct kunit *test)
{
	struct rig *rig = rig_new(test, false);
	u32 *words = rig->blocks + sizeof(struct kft_block), i;

	for (i = 0; i < 10; i++) {
		rig_start(rig, KFT_RING_MIN_BLOCKS, false);
		selfcheck_write(&rig->writer, 0, 20);
		selfcheck_write(&rig->writer, 0, 20);
		words[i] ^= 1;
		KUNIT_EXPECT_STRNEQ_MSG(test, rig_drain(rig), "", "word %u", i);
	}
}

static struct kunit_case ring_cases[] = {
	KUNIT_CASE(wraps_with_every_size),
	KUNIT_CASE(block_is_never_filled_to_its_end),
	KUNIT_CASE(dropping_keeps_the_oldest),
	KUNIT_CASE(overwriting_keeps_the_newest),
	KUNIT_CASE(only_a_release_makes_room),
	KUNIT_CASE(totals_hold_as_the_mode_changes),
	KUNIT_CASE(open_block_is_read_in_parts),
	KUNIT_CASE(read_part_is_not_counted_overwritten),
	KUNIT_CASE(trailing_losses_are_reported_once),
	KUNIT_CASE(end_cursor_sees_only_the_future),
	KUNIT_CASE(checker_sees_any_damaged_word),
	{}
};

struct kunit_suite ring_suite = {
	.name = "kftrace_ring",
	.test_cases = ring_cases,
};
