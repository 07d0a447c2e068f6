// SPDX-License-Identifier: GPL-2.0
/*
 * Tests how tasks and CPUs get their scopes, and give them up. sim.h explains the notation of the
 * scripts and of the events.
 */
#include "sim.h"
#include "suites.h"

static void task_keeps_its_scope_until_it_is_freed(struct kunit *test)
{
	struct kft_scope *scope;

	sim_configure(test, .filter = "ab", .graph = true);
	KUNIT_EXPECT_NULL(test, kft_scope_find(KFT_LEVEL_TASK));
	sim_run(test, "a(b)");
	scope = kft_scope_find(KFT_LEVEL_TASK);
	KUNIT_ASSERT_NOT_NULL(test, scope);
	KUNIT_EXPECT_EQ(test, sim_owned_scopes(), 1);

	/* The other task's scope takes its place in the CPU's cache, and in front of the chain. */
	sim_run(test, "T(b)");
	KUNIT_EXPECT_PTR_EQ(test, kft_scope_find(KFT_LEVEL_TASK), scope);
	sim_run(test, "a I(b)");
	KUNIT_EXPECT_EQ(test, sim_owned_scopes(), 2);

	sim_end_task();
	KUNIT_EXPECT_PTR_NE(test, kft_scope_cached(KFT_LEVEL_TASK)->task, current);
	KUNIT_EXPECT_NULL(test, kft_scope_find(KFT_LEVEL_TASK));
	KUNIT_EXPECT_EQ(test, sim_owned_scopes(), 1);
	sim_end_task();
	KUNIT_EXPECT_EQ(test, sim_owned_scopes(), 1);
}

static void freed_scope_is_reused_without_its_calls(struct kunit *test)
{
	sim_configure(test, .filter = "b", .roots = "a", .graph = true);
	sim_leave_spare_scopes(1);
	sim_expect(test, "a(b!)!", "a0R b1");
	sim_end_task();
	sim_expect(test, "T(x(x(b a(b))))", "a0R b1 /b1 /a0");
	KUNIT_EXPECT_EQ(test, sim_returns_missed(), 0);
}

static void call_is_lost_if_no_scope_is_spare(struct kunit *test)
{
	sim_configure(test, .filter = "ab", .graph = true);
	sim_leave_spare_scopes(0);
	sim_run(test, "a(b)");
	KUNIT_EXPECT_STREQ(test, &sim.hooks[0], "--");
	trace_take_gap(test, 2, BIT(KFT_LOST_SCOPE));
	/* An interrupt's scope is the CPU's, so it cannot run out. */
	sim_expect(test, "I(a(b))", "a0@2 b1@2 /b1 /a0");
	KUNIT_ASSERT_EQ(test, kft_scopes_reserve(0), 0);
	sim_expect(test, "a(b)", "a0 b1 /b1 /a0");
}

static void call_outside_the_roots_is_not_lost_without_a_scope(struct kunit *test)
{
	sim_configure(test, .filter = "b", .roots = "a");
	sim_leave_spare_scopes(0);
	sim_expect(test, "b b", "");
	KUNIT_EXPECT_EQ(test, sim_filtered('b', KFT_BY_ROOTS), 2);
}

static void interrupt_scope_starts_afresh_for_another_task(struct kunit *test)
{
	sim_configure(test, .filter = "abc", .graph = true);
	sim_expect(test, "I(a(b!)!) T(I(x(x(c(b))))) I(b)",
		   "a0@2 b1@2 c0@2 b1@2 /b1 /c0 b0@2 /b0");
	KUNIT_EXPECT_EQ(test, sim_returns_missed(), 2);
	KUNIT_EXPECT_EQ(test, sim_owned_scopes(), 0);

	/* An inferred root stays in the scope after it has returned. */
	sim_configure(test, .filter = "b", .roots = "a", .no_return = "a");
	sim_expect(test, "I(a(b)) T(I(x(b)))", "aR@2 b@2");
	KUNIT_EXPECT_EQ(test, sim_returns_missed(), 2);
}

static struct kunit_case scope_table_cases[] = {
	KUNIT_CASE(task_keeps_its_scope_until_it_is_freed),
	KUNIT_CASE(freed_scope_is_reused_without_its_calls),
	KUNIT_CASE(call_is_lost_if_no_scope_is_spare),
	KUNIT_CASE(call_outside_the_roots_is_not_lost_without_a_scope),
	KUNIT_CASE(interrupt_scope_starts_afresh_for_another_task),
	{}
};

struct kunit_suite scope_table_suite = {
	.name = "kftrace_scope_table",
	.init = sim_init,
	.exit = sim_exit,
	.test_cases = scope_table_cases,
};
