// SPDX-License-Identifier: GPL-2.0
/*
 * Tests the budget of tracing in interrupts, and the credit on which the costlier fast paths
 * draw. sim.h explains the notation of the scripts and of the events.
 */
#include "sim.h"

#include "probe/throttle.h"
#include "suites.h"

/* Between the bursts that are allowed for stacks and for events, and above both. */
#define TOO_MANY_STACKS_MS	75
#define TOO_MANY_EVENTS_MS	150

/* Dates the budget an hour ahead, so that nothing drains from it before it is next looked at. */
static void stop_time(void)
{
	trace.cpu->budget.updated = kft_counter_ticks(trace.cpu) +
				    3600 * MSEC_PER_SEC * kft_clock.per_ms;
}

static void set_used(unsigned int ms)
{
	trace.cpu->budget = (struct kft_budget){
		.stacks = ms * kft_clock.per_ms,
		.events = ms * kft_clock.per_ms,
	};
	stop_time();
}

static enum kft_throttle begin(void)
{
	enum kft_throttle throttle;
	u64 start;

	stop_time();
	preempt_disable();
	throttle = kft_throttle_begin(trace.cpu, &start);
	preempt_enable();
	return throttle;
}

static bool has_credit(void)
{
	u64 start;

	return kft_throttle_has_credit(trace.cpu, &start);
}

static void credit_lasts_until_it_is_spent(struct kunit *test)
{
	KUNIT_EXPECT_FALSE(test, has_credit());
	KUNIT_EXPECT_EQ(test, begin(), KFT_THROTTLE_NONE);
	kft_throttle_spend(trace.cpu, kft_clock.per_ms / 2 - 1);
	KUNIT_EXPECT_TRUE(test, has_credit());
	kft_throttle_spend(trace.cpu, 1);
	KUNIT_EXPECT_FALSE(test, has_credit());
	KUNIT_EXPECT_EQ(test, begin(), KFT_THROTTLE_NONE);
	KUNIT_EXPECT_TRUE(test, has_credit());
}

/* The fast path times only half of its work, so the charge is double. */
static void spent_credit_is_charged_at_the_next_renewal(struct kunit *test)
{
	const struct kft_budget *budget = &trace.cpu->budget;

	begin();
	kft_throttle_spend(trace.cpu, 100);
	begin();
	KUNIT_EXPECT_EQ(test, budget->stacks, 200);
	KUNIT_EXPECT_EQ(test, budget->events, 200);
	begin();
	KUNIT_EXPECT_EQ(test, budget->stacks, 200);

	/* A hypervisor has run something else for a second. */
	kft_throttle_spend(trace.cpu, MSEC_PER_SEC * kft_clock.per_ms);
	KUNIT_EXPECT_EQ(test, begin(), KFT_THROTTLE_NONE);
	KUNIT_EXPECT_EQ(test, budget->stacks, 200 + 2 * kft_clock.per_ms);
}

/* Each credit is charged as a millisecond, and stacks may use 50 at once. */
static void credits_alone_use_up_the_burst(struct kunit *test)
{
	unsigned int credits = 0;

	while (begin() == KFT_THROTTLE_NONE && credits++ < 100)
		kft_throttle_spend(trace.cpu, trace.cpu->budget.credit);
	KUNIT_EXPECT_EQ(test, credits, 51);
	KUNIT_EXPECT_EQ(test, begin(), KFT_THROTTLE_STACK);
	KUNIT_EXPECT_FALSE(test, has_credit());
}

static void no_credit_is_given_without_a_trusted_counter(struct kunit *test)
{
	kft_clock.fast_span = 0;
	KUNIT_EXPECT_EQ(test, begin(), KFT_THROTTLE_NONE);
	KUNIT_EXPECT_FALSE(test, has_credit());
}

static void expect_stack(struct kunit *test, const char *script, bool is_fast, u16 flags)
{
	sim.fast = 0;
	sim_run(test, script);
	KUNIT_EXPECT_EQ_MSG(test, sim.fast, is_fast, "'%s'", script);
	KUNIT_EXPECT_EQ(test, trace_take(test, KFT_REC_ENTRY)->stack_flags, flags);
	KUNIT_EXPECT_EQ(test, trace.event.nr_frames > 0, !flags);
}

static void stack_in_an_interrupt_needs_credit(struct kunit *test)
{
	sim_configure(test, .filter = "a", .stack = true);
	sim.throttles = true;
	expect_stack(test, "I(a)", false, 0);
	expect_stack(test, "I(a)", true, 0);
	KUNIT_EXPECT_LT(test, trace.cpu->budget.credit, trace.cpu->budget.granted);

	set_used(TOO_MANY_STACKS_MS);
	expect_stack(test, "S(a)", false, KFT_STACK_SHED);
	KUNIT_EXPECT_FALSE(test, has_credit());
	expect_stack(test, "O(a)", true, 0);

	set_used(TOO_MANY_EVENTS_MS);
	sim_run(test, "I(a)");
	trace_take_gap(test, 1, BIT(KFT_LOST_SHED));
}

static void kretprobe_in_an_interrupt_needs_credit(struct kunit *test)
{
	sim_configure(test, .filter = "a", .graph = true, .no_wrap = true);
	sim.throttles = true;
	sim_expect(test, "I(a a)", "a0@2 /a0 a0@2 /a0");
	KUNIT_EXPECT_EQ(test, sim.fast, 1);
	KUNIT_EXPECT_LT(test, trace.cpu->budget.credit, trace.cpu->budget.granted);
	set_used(TOO_MANY_EVENTS_MS);
	sim_expect(test, "I(a) a", "lost:1 a0 /a0");
}

static void other_fast_paths_are_not_throttled(struct kunit *test)
{
	sim.throttles = true;
	sim_configure(test, .filter = "ab", .spec = "if $arg1");
	sim_expect(test, "b", "b");
	set_used(TOO_MANY_EVENTS_MS);
	sim_expect(test, "I(a b)", "a@2 b@2");

	sim_configure(test, .filter = "bz", .graph = true);
	set_used(0);
	sim_expect(test, "I(b)", "b0@2 /b0");
	set_used(TOO_MANY_EVENTS_MS);
	/* Only z takes the slow path. It is not hooked, so it loses no return. */
	sim_expect(test, "I(b(z))", "b0@2 lost:1 /b0");
	KUNIT_EXPECT_STREQ(test, &sim.hooks[0], "w-");
}

static struct kunit_case throttle_cases[] = {
	KUNIT_CASE(credit_lasts_until_it_is_spent),
	KUNIT_CASE(spent_credit_is_charged_at_the_next_renewal),
	KUNIT_CASE(credits_alone_use_up_the_burst),
	KUNIT_CASE(no_credit_is_given_without_a_trusted_counter),
	KUNIT_CASE(stack_in_an_interrupt_needs_credit),
	KUNIT_CASE(kretprobe_in_an_interrupt_needs_credit),
	KUNIT_CASE(other_fast_paths_are_not_throttled),
	{}
};

struct kunit_suite throttle_suite = {
	.name = "kftrace_throttle",
	.init = sim_init,
	.exit = sim_exit,
	.test_cases = throttle_cases,
};
