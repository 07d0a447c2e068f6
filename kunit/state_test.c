// SPDX-License-Identifier: GPL-2.0
/* Tests the table of known states against kft_state_slow(), with the CPU's real preempt count. */
#include <linux/bottom_half.h>

#include "arch/state.h"
#include "lib/decode.h"
#include "suites.h"

/* kft_known_states must have every count with fewer than these of each kind. */
#define PREEMPT_DEPTHS	6
#define BH_DEPTHS	4

struct reading {
	bool is_usual;
	u32 usual;
	unsigned long level;
	u16 slow;
};

/* Reads the state both ways, as a hook would. */
static notrace struct reading read_state(void)
{
	struct reading reading = {};

	preempt_disable_notrace();
	reading.is_usual = kft_usual_state(0, &reading.usual, &reading.level);
	reading.slow = kft_state();
	preempt_enable_notrace();
	return reading;
}

/* No other code sees the false count, because interrupts are off and nothing is called. */
static notrace struct reading read_with_count(u32 count, bool resched)
{
	struct reading reading;
	unsigned long flags;

	local_irq_save(flags);
	if (resched) {
		set_tsk_need_resched(current);
		set_preempt_need_resched();
	}
	__preempt_count_add(count);
	reading = read_state();
	__preempt_count_sub(count);
	local_irq_restore(flags);
	cond_resched();
	return reading;
}

static void expect_count(struct kunit *test, unsigned int depth, unsigned int softirqs,
			 unsigned int hardirqs, bool resched)
{
	u32 count = depth * PREEMPT_DISABLE_OFFSET + softirqs * SOFTIRQ_OFFSET +
		    hardirqs * HARDIRQ_OFFSET;
	u16 wanted = min(depth * PREEMPT_DISABLE_OFFSET, 15U) | KFT_STATE_IRQS_OFF |
		     (softirqs % 2 ? KFT_STATE_SOFTIRQ : 0) |
		     (softirqs / 2 ? KFT_STATE_BH_OFF : 0) | (hardirqs ? KFT_STATE_HARDIRQ : 0);
	struct reading reading = read_with_count(count, resched);

	/* A reschedule can also become due by itself. */
	if (resched || reading.slow & KFT_STATE_RESCHED)
		wanted |= KFT_STATE_RESCHED;
	KUNIT_ASSERT_EQ_MSG(test, reading.slow, wanted, "count %x", count);
	if (depth < PREEMPT_DEPTHS && softirqs / 2 < BH_DEPTHS && hardirqs < 2)
		KUNIT_ASSERT_TRUE_MSG(test, reading.is_usual, "count %x", count);
	if (!reading.is_usual)
		return;
	KUNIT_ASSERT_EQ_MSG(test, reading.usual, wanted, "count %x", count);
	KUNIT_ASSERT_EQ_MSG(test, reading.level, kft_state_level(wanted), "count %x", count);
}

/* The unusual counts among these fall into the slots of usual ones. */
static void usual_counts_are_known_and_no_count_is_misread(struct kunit *test)
{
	unsigned int depth, softirqs, hardirqs;

	for (depth = 0; depth < 3 * PREEMPT_DEPTHS; depth++) {
		for (softirqs = 0; softirqs < 4 * BH_DEPTHS; softirqs++) {
			for (hardirqs = 0; hardirqs < 3; hardirqs++) {
				expect_count(test, depth, softirqs, hardirqs, false);
				expect_count(test, depth, softirqs, hardirqs, true);
			}
		}
	}
}

static void expect_with_irqs_on(struct kunit *test, struct reading reading, u16 wanted)
{
	/* An interrupt can ask for a reschedule between the two reads. */
	KUNIT_EXPECT_TRUE(test, reading.is_usual);
	KUNIT_EXPECT_EQ(test, reading.usual & ~KFT_STATE_RESCHED, wanted);
	KUNIT_EXPECT_EQ(test, reading.slow & ~KFT_STATE_RESCHED, wanted);
}

static void states_with_interrupts_on_are_known(struct kunit *test)
{
	struct reading reading;

	expect_with_irqs_on(test, read_state(), 0);
	preempt_disable();
	reading = read_state();
	preempt_enable();
	expect_with_irqs_on(test, reading, PREEMPT_DISABLE_OFFSET);
	local_bh_disable();
	reading = read_state();
	local_bh_enable();
	expect_with_irqs_on(test, reading, KFT_STATE_BH_OFF);
}

static void nmi_is_not_usual(struct kunit *test)
{
	struct reading reading = read_with_count(NMI_OFFSET + HARDIRQ_OFFSET, false);

	KUNIT_EXPECT_FALSE(test, reading.is_usual);
	KUNIT_EXPECT_EQ(test, reading.slow & ~KFT_STATE_RESCHED,
			KFT_STATE_NMI | KFT_STATE_HARDIRQ | KFT_STATE_IRQS_OFF);
}

static void disabled_migration_is_not_usual(struct kunit *test)
{
	struct reading reading;

	migrate_disable();
	reading = read_state();
	migrate_enable();
	KUNIT_EXPECT_FALSE(test, reading.is_usual);
	KUNIT_EXPECT_EQ(test, reading.slow & ~KFT_STATE_RESCHED, 1 << __ffs(KFT_STATE_MIGRATE));
}

/* The preempt_disable() that goes with ftrace's recursion lock is not the traced code's. */
static void shared_site_is_not_usual(struct kunit *test)
{
	unsigned long lock = BIT(__ffs(KFT_RECURSION_LOCKS));
	struct reading reading;

	preempt_disable();
	current->trace_recursion |= lock;
	reading = read_state();
	current->trace_recursion &= ~lock;
	preempt_enable();
	KUNIT_EXPECT_FALSE(test, reading.is_usual);
	KUNIT_EXPECT_EQ(test, reading.slow & ~KFT_STATE_RESCHED, 0);
}

static int fill_table(struct kunit_suite *suite)
{
	kft_known_states_init();
	return 0;
}

static struct kunit_case state_cases[] = {
	KUNIT_CASE(usual_counts_are_known_and_no_count_is_misread),
	KUNIT_CASE(states_with_interrupts_on_are_known),
	KUNIT_CASE(nmi_is_not_usual),
	KUNIT_CASE(disabled_migration_is_not_usual),
	KUNIT_CASE(shared_site_is_not_usual),
	{}
};

struct kunit_suite state_suite = {
	.name = "kftrace_state",
	.suite_init = fill_table,
	.test_cases = state_cases,
};
