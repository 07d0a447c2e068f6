// SPDX-License-Identifier: GPL-2.0
/* Tests the table of objects that are waiting to run. */
#include "../uapi/kftrace.h"
#include "probe/waiting.h"
#include "suites.h"

#define LINK	0x1000UL	/* stands for the channel of a link */

static u64 add(u64 key, unsigned long channel)
{
	struct kft_waiter waiter = { key, channel };

	return kft_waiting_add(&waiter) ? waiter.id : 0;
}

static u64 find(u64 key, unsigned long channel, enum kft_waiting_action action)
{
	struct kft_waiter waiter = { key, channel };

	return kft_waiting_find(&waiter, action) ? waiter.id : 0;
}

static int waiting(void)
{
	return atomic_read(&kft_handoff_stats.waiting);
}

static void key_and_channel_must_both_match(struct kunit *test)
{
	u64 work = add(0, KFT_VIA_WORKQUEUE), timer = add(0, KFT_VIA_TIMER);

	KUNIT_EXPECT_NE(test, work, timer);
	KUNIT_EXPECT_EQ(test, find(BIT_ULL(32), KFT_VIA_TIMER, KFT_TAKE), 0);
	KUNIT_EXPECT_EQ(test, find(0, LINK, KFT_TAKE), 0);
	KUNIT_EXPECT_EQ(test, find(0, KFT_VIA_TIMER, KFT_PEEK), timer);
	KUNIT_EXPECT_EQ(test, find(0, KFT_VIA_TIMER, KFT_TAKE), timer);
	KUNIT_EXPECT_EQ(test, find(0, KFT_VIA_TIMER, KFT_TAKE), 0);
	KUNIT_EXPECT_EQ(test, find(0, KFT_VIA_WORKQUEUE, KFT_REMOVE), work);
	KUNIT_EXPECT_FALSE(test, kft_may_be_waiting(NULL));
	KUNIT_EXPECT_EQ(test, waiting(), 0);
}

static void cancellation_can_come_too_late(struct kunit *test)
{
	u64 id = add(8, KFT_VIA_WORKQUEUE);

	KUNIT_EXPECT_EQ(test, find(8, KFT_VIA_WORKQUEUE, KFT_WITHDRAW), id);
	KUNIT_EXPECT_EQ(test, waiting(), 0);
	KUNIT_EXPECT_EQ(test, find(8, KFT_VIA_WORKQUEUE, KFT_WITHDRAW), 0);
	KUNIT_EXPECT_EQ(test, find(8, KFT_VIA_WORKQUEUE, KFT_PEEK), 0);
	KUNIT_EXPECT_EQ(test, find(8, KFT_VIA_WORKQUEUE, KFT_TAKE), id);
	KUNIT_EXPECT_EQ(test, waiting(), 0);
}

static void object_can_be_queued_again_before_it_starts(struct kunit *test)
{
	u64 first, second;

	/* The second gets the lower slot. */
	add(8, KFT_VIA_TIMER);
	first = add(8, KFT_VIA_WORKQUEUE);
	find(8, KFT_VIA_TIMER, KFT_REMOVE);
	KUNIT_EXPECT_EQ(test, find(8, KFT_VIA_WORKQUEUE, KFT_PURGE), 0);
	second = add(8, KFT_VIA_WORKQUEUE);
	KUNIT_EXPECT_EQ(test, find(8, KFT_VIA_WORKQUEUE, KFT_WITHDRAW), second);
	KUNIT_EXPECT_EQ(test, find(8, KFT_VIA_WORKQUEUE, KFT_TAKE), first);
	KUNIT_EXPECT_EQ(test, find(8, KFT_VIA_WORKQUEUE, KFT_PURGE), second);
	KUNIT_EXPECT_EQ(test, find(8, KFT_VIA_WORKQUEUE, KFT_TAKE), 0);
}

/* Withdrawn objects fill every slot first, and must give way. */
static void limit_is_reached_with_any_keys(struct kunit *test)
{
	u64 i, shift;

	for (i = 0; i < 8 * KFT_WAITING_MAX; i++) {
		KUNIT_ASSERT_NE(test, add(64 * i, KFT_VIA_WORKQUEUE), 0);
		find(64 * i, KFT_VIA_WORKQUEUE, KFT_WITHDRAW);
	}
	for (shift = 0; shift <= 48; shift += 6) {
		for (i = 0; i < KFT_WAITING_MAX; i++)
			KUNIT_ASSERT_NE_MSG(test, add(i << shift, LINK), 0, "%llu << %llu", i, shift);
		KUNIT_EXPECT_EQ(test, add(-1, LINK), 0);
		KUNIT_EXPECT_EQ(test, waiting(), KFT_WAITING_MAX);
		for (i = 0; i < KFT_WAITING_MAX; i++)
			KUNIT_ASSERT_NE(test, find(i << shift, LINK, KFT_TAKE), 0);
	}
}

static int set_up(struct kunit *test)
{
	return kft_waiting_alloc();
}

static void tear_down(struct kunit *test)
{
	kft_waiting_free();
}

static struct kunit_case waiting_cases[] = {
	KUNIT_CASE(key_and_channel_must_both_match),
	KUNIT_CASE(cancellation_can_come_too_late),
	KUNIT_CASE(object_can_be_queued_again_before_it_starts),
	KUNIT_CASE(limit_is_reached_with_any_keys),
	{}
};

struct kunit_suite waiting_suite = {
	.name = "kftrace_waiting",
	.init = set_up,
	.exit = tear_down,
	.test_cases = waiting_cases,
};
