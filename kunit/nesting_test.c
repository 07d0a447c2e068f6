// SPDX-License-Identifier: GPL-2.0
/*
 * Tests the ring with writers that interrupt each other. Each case repeats one write or read many
 * times, with a simulated interrupt at each of its steps in turn. steps.h says what a step is.
 */
#include <linux/sched.h>

#include "rig.h"
#include "steps.h"
#include "suites.h"

#define DEPTH_MAX	2
#define NEVER		UINT_MAX
#define MIN_STEPS	8	/* with fewer, step_hook() is not being called */

static struct plan {
	struct rig *rig;
	struct kft_block *peek;		/* if set, each interrupt also reads the ring */
	unsigned int at[DEPTH_MAX];	/* the step at which that depth is interrupted */
	unsigned int steps[DEPTH_MAX];	/* how many steps that depth has taken */
	unsigned int burst;		/* how many events an interrupt writes */
	unsigned int depth;
	const char *error;
} plan;

static void interrupt_at_step(void)
{
	unsigned int depth = plan.depth;
	struct selfcheck_reader reader;

	if (depth == DEPTH_MAX || plan.steps[depth]++ != plan.at[depth])
		return;
	plan.depth = depth + 1;
	rig_write(plan.rig, depth + 1, plan.burst);

	/* Another CPU could read now, while the interrupted writers are stopped half way. */
	plan.depth = DEPTH_MAX;
	reader = plan.rig->reader;
	while (plan.peek && selfcheck_read(&reader, plan.peek))
		;
	plan.error = plan.error ?: reader.error;
	plan.depth = depth;
}

static void arm(unsigned int first, unsigned int second)
{
	plan.at[0] = first;
	plan.at[1] = second;
	memset(plan.steps, 0, sizeof(plan.steps));
	WRITE_ONCE(step_hook, interrupt_at_step);
}

static void disarm_and_check(struct kunit *test)
{
	WRITE_ONCE(step_hook, NULL);
	KUNIT_ASSERT_STREQ_MSG(test, plan.error ?: rig_drain(plan.rig), "",
			       "interrupted at steps %d and %d", plan.at[0], plan.at[1]);
	cond_resched();
}

static bool interrupted(unsigned int depth)
{
	return plan.steps[depth] > plan.at[depth];
}

/*
 * Writes @before events, and then one more that is interrupted. With @twice, the interrupt is
 * itself interrupted. Repeats this for every step, and returns how many runs lost events.
 */
static unsigned int try_steps(struct kunit *test, bool overwrite, unsigned int before, bool twice)
{
	unsigned int first = 0, second, lossy = 0;

	do {
		second = twice ? 0 : NEVER;
		do {
			rig_start(plan.rig, RIG_BLOCKS, overwrite);
			rig_write(plan.rig, 0, before);
			arm(first, second++);
			rig_write(plan.rig, 0, 1);
			disarm_and_check(test);
			lossy += plan.rig->reader.lost > 0;

			/* A later write checks that the ring's limit and origin are right. */
			rig_write(plan.rig, 0, 1);
			disarm_and_check(test);
		} while (interrupted(1));
		first++;
	} while (interrupted(0));

	KUNIT_EXPECT_GE(test, first, MIN_STEPS);
	return lossy;
}

static void prepare(struct kunit *test, unsigned int burst)
{
	plan = (struct plan){ .rig = rig_new(test, false), .burst = burst };
	plan.peek = kunit_kzalloc(test, KFT_BLOCK_SIZE, GFP_KERNEL);
	KUNIT_ASSERT_NOT_NULL(test, plan.peek);
}

/* Tries each fill level up to that at which the writer opens a block. No event may be lost. */
static void try_ring_with_room(struct kunit *test)
{
	unsigned int before;

	for (before = 0; before <= RIG_PER_BLOCK; before++) {
		KUNIT_EXPECT_EQ(test, try_steps(test, false, before, false), 0);
		KUNIT_EXPECT_EQ(test, try_steps(test, true, before, false), 0);
	}
}

static void one_event_at_every_step(struct kunit *test)
{
	prepare(test, 1);
	try_ring_with_room(test);
}

static void whole_blocks_at_every_step(struct kunit *test)
{
	prepare(test, 2 * RIG_PER_BLOCK + 1);
	try_ring_with_room(test);
}

static void full_ring_at_every_step(struct kunit *test)
{
	unsigned int before;

	prepare(test, 1);
	for (before = RIG_PER_RING - 1; before <= RIG_PER_RING; before++) {
		KUNIT_EXPECT_GT(test, try_steps(test, false, before, false), 0);
		KUNIT_EXPECT_EQ(test, try_steps(test, true, before, false), 0);
	}
}

/* Even an overwriting ring must drop events rather than reuse a block that is being written. */
static void interrupted_writer_is_not_lapped(struct kunit *test)
{
	unsigned int before;

	prepare(test, 2 * RIG_PER_RING);
	for (before = RIG_PER_BLOCK - 1; before <= RIG_PER_BLOCK; before++) {
		KUNIT_EXPECT_GT(test, try_steps(test, false, before, false), 0);
		KUNIT_EXPECT_GT(test, try_steps(test, true, before, false), 0);
	}
}

/* Each of the three writers in turn is the one that overwrites an old block. */
static void three_writers_at_every_pair_of_steps(struct kunit *test)
{
	unsigned int before;

	prepare(test, 1);
	for (before = RIG_PER_RING - 2; before <= RIG_PER_RING; before++)
		KUNIT_EXPECT_EQ(test, try_steps(test, true, before, true), 0);
}

static void reader_is_overtaken_at_every_step(struct kunit *test)
{
	unsigned int before, step;

	prepare(test, RIG_PER_RING + 1);
	plan.peek = NULL;
	for (before = 3; before < 2 * RIG_PER_BLOCK; before += RIG_PER_BLOCK) {
		step = 0;
		do {
			rig_start(plan.rig, RIG_BLOCKS, true);
			rig_write(plan.rig, 0, before);
			arm(step++, NEVER);
			rig_read(plan.rig);
			disarm_and_check(test);
			KUNIT_EXPECT_EQ(test, plan.rig->reader.lost, 0);
		} while (interrupted(0));
		KUNIT_EXPECT_GE(test, step, MIN_STEPS);
	}
}

static struct kunit_case nesting_cases[] = {
	KUNIT_CASE_SLOW(one_event_at_every_step),
	KUNIT_CASE_SLOW(whole_blocks_at_every_step),
	KUNIT_CASE_SLOW(full_ring_at_every_step),
	KUNIT_CASE_SLOW(interrupted_writer_is_not_lapped),
	KUNIT_CASE_SLOW(three_writers_at_every_pair_of_steps),
	KUNIT_CASE_SLOW(reader_is_overtaken_at_every_step),
	{}
};

struct kunit_suite nesting_suite = {
	.name = "kftrace_nesting",
	.test_cases = nesting_cases,
};
