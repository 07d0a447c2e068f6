// SPDX-License-Identifier: GPL-2.0
/*
 * Tests how calls nest in their task's scope: depths, roots, limits and interrupt levels.
 * Most cases run twice, with the stub and with the kretprobe alone. sim.h explains the notation of
 * the scripts and of the events.
 */
#include "sim.h"

#include "probe/call_limit.h"
#include "probe/taskmap.h"
#include "suites.h"

static const bool stub_choices[] = { true, false };

static void describe_hook(const bool *has_stub, char *text)
{
	strscpy(text, *has_stub ? "stub" : "kretprobe", KUNIT_PARAM_DESC_SIZE);
}

KUNIT_ARRAY_PARAM(hook, stub_choices, describe_hook);

static int start(struct kunit *test)
{
	const bool *has_stub = test->param_value;
	int err = sim_init(test);

	if (has_stub && !*has_stub)
		kft_stub_entry = 0;
	return err;
}

static void depth_counts_the_traced_callers(struct kunit *test)
{
	sim_configure(test, .filter = "abcd", .graph = true);
	sim_expect(test, "a(b(c) d) b", "a0 b1 c2 /c2 /b1 d1 /d1 /a0 b0 /b0");
	sim_expect(test, "x(a(x(a)))", "a0 a1 /a1 /a0");
	KUNIT_EXPECT_EQ(test, sim_open_scopes(), 0);
	KUNIT_EXPECT_EQ(test, sim_returns_missed(), 0);
}

static void depth_can_exceed_the_frames_of_a_scope(struct kunit *test)
{
	int depth;

	sim_configure(test, .filter = "a", .graph = true);
	sim_run(test, sim_repeat(test, "", "a(", SIM_MAX_DEPTH, ""));
	for (depth = 0; depth < SIM_MAX_DEPTH; depth++)
		KUNIT_EXPECT_EQ(test, trace_take(test, KFT_REC_CALL)->depth, depth);
	while (depth--)
		KUNIT_EXPECT_EQ(test, trace_take(test, KFT_REC_EXIT)->depth, depth);
	KUNIT_EXPECT_EQ(test, sim_open_scopes(), 0);
	KUNIT_EXPECT_EQ(test, sim_returns_missed(), 0);
}

static void only_calls_beneath_a_root_are_recorded(struct kunit *test)
{
	static const char script[] = "b(c) a(b(c) a(b) c) b";

	sim_configure(test, .filter = "bc", .roots = "a", .graph = true);
	sim_expect(test, script, "a0R b1 c2 /c2 /b1 a1 b2 /b2 /a1 c1 /c1 /a0");
	KUNIT_EXPECT_EQ(test, sim_filtered('b', KFT_BY_ROOTS), 2);
	KUNIT_EXPECT_EQ(test, sim_filtered('c', KFT_BY_ROOTS), 1);

	sim_configure(test, .filter = "bc", .roots = "a");
	sim_expect(test, script, "aR b c a b c");
	KUNIT_EXPECT_EQ(test, sim_open_scopes(), 0);
}

static void condition_of_a_root_decides_for_its_callees(struct kunit *test)
{
	sim_configure(test, .filter = "b", .roots = "a", .spec = "if $arg1 == 7");
	sim_expect(test, "a(b)", "");
	sim.regs[kft_arg_reg(0)] = 7;
	sim_expect(test, "a(b)", "aR b");
	KUNIT_EXPECT_EQ(test, sim_filtered('a', KFT_BY_CONDITION), 1);
	KUNIT_EXPECT_EQ(test, sim_filtered('b', KFT_BY_ROOTS), 1);
}

static void make_c_the_root(struct kunit *test)
{
	sim_configure(test, .filter = "ab", .roots = "c", .graph = true);
}

static void open_call_stops_being_a_root(struct kunit *test)
{
	sim_configure(test, .filter = "ab", .roots = "a", .graph = true);
	sim.action = make_c_the_root;
	sim_expect(test, "a(b * b c(b) b)", "a0R b1 /b1 c1R b2 /b2 /c1 /a0");
}

static void drop_the_roots(struct kunit *test)
{
	sim_configure(test, .filter = "ab", .graph = true);
}

static void no_call_is_a_root_once_the_roots_have_gone(struct kunit *test)
{
	sim_configure(test, .filter = "ab", .roots = "a", .graph = true);
	sim.action = drop_the_roots;
	sim_expect(test, "a a(* b) a b", "a0R /a0 a0R b1 /b1 /a0 a0 /a0 b0 /b0");
}

static void max_depth_leaves_out_deeper_calls(struct kunit *test)
{
	sim_configure(test, .filter = "abcd", .graph = true, .max_depth = 2);
	sim_expect(test, "a(b(c(d) c) d)", "a0 b1 /b1 d1 /d1 /a0");
	KUNIT_EXPECT_EQ(test, sim_filtered('c', KFT_BY_MAX_DEPTH), 2);
	KUNIT_EXPECT_EQ(test, sim_filtered('d', KFT_BY_MAX_DEPTH), 1);
}

static void expect_one_call_done(struct kunit *test)
{
	KUNIT_EXPECT_EQ(test, atomic_long_read(&kft_call_limit.done), 1);
}

static void max_calls_counts_outermost_calls(struct kunit *test)
{
	sim_configure(test, .filter = "ab", .graph = true, .max_calls = 2);
	sim.action = expect_one_call_done;
	sim_expect(test, "a(b) a(b *) a", "a0 b1 /b1 /a0 a0 b1 /b1 /a0");
	KUNIT_EXPECT_EQ(test, atomic_long_read(&kft_call_limit.done), 2);
	KUNIT_EXPECT_EQ(test, sim_filtered('a', KFT_BY_MAX_CALLS), 1);

	/* Without a graph or roots, every call is an outermost one. */
	sim_configure(test, .filter = "ab", .max_calls = 3);
	sim_expect(test, "a(b) a(b)", "a b a");
	KUNIT_EXPECT_EQ(test, atomic_long_read(&kft_call_limit.done), 3);
}

static void end_of_an_unhooked_call_is_inferred(struct kunit *test)
{
	sim_configure(test, .filter = "abc", .no_return = "ab", .graph = true);
	sim_expect(test, "a(b(c) b) c(b) c", "a0? b1? c2 /c2 b1? c0 b1? /c0 c0 /c0");
	KUNIT_EXPECT_EQ(test, sim_open_scopes(), 0);
	KUNIT_EXPECT_EQ(test, sim_returns_missed(), 0);
}

static void missed_return_is_counted_and_its_call_dropped(struct kunit *test)
{
	sim_configure(test, .filter = "abc", .graph = true);
	sim_expect(test, "a(b! c)", "a0 b1 c1 /c1 /a0");
	KUNIT_EXPECT_EQ(test, sim_returns_missed(), 1);
	sim_expect(test, "a(b(c!)!)", "a0 b1 c2 /a0");
	KUNIT_EXPECT_EQ(test, sim_returns_missed(), 3);
	KUNIT_EXPECT_EQ(test, sim_open_scopes(), 0);
}

static void tail_call_nests_and_inherits_the_caller(struct kunit *test)
{
	sim_configure(test, .filter = "abc", .graph = true);
	sim_expect(test, "a(b>c b)", "a0 b1 c2> /c2 /b1 b1 /b1 /a0");
	sim_run(test, "a>b");
	KUNIT_EXPECT_EQ(test, trace_take(test, KFT_REC_CALL)->caller, sim.caller);
	KUNIT_EXPECT_EQ(test, trace_take(test, KFT_REC_CALL)->caller, sim.caller);
}

static void each_interrupt_level_has_its_own_scope(struct kunit *test)
{
	sim_configure(test, .filter = "abcd", .irq_entry = "d", .graph = true);
	sim_expect(test, "a(S(b(I(c(a)) c)) b)",
		   "a0 b0@1 c0@2 a1@2 /a1 /c0 c1@1 /c1 /b0 b1 /b1 /a0");
	sim_expect(test, "a(O(b) P(c))", "a0 b1 /b1 c1 /c1 /a0");
	/* The entry code of an interrupt runs before the preempt count shows the interrupt. */
	sim_expect(test, "a(d(I(b)))", "a0 d0@2 b1@2 /b1 /d0 /a0");
	sim_expect(test, "a(E(b(I(c))) b)", "a0 b0@2 c1@2 /c1 /b0 b1 /b1 /a0");
	sim_expect(test, "E(b) a E(b)", "b0@2 /b0 a0 /a0 b0@2 /b0");
	/* No return is hooked in an NMI. */
	sim_expect(test, "a(N(b(c) c))", "a0 b0?@3 c1?@3 c0?@3 /a0");
}

static void root_covers_neither_interrupts_nor_other_tasks(struct kunit *test)
{
	sim_configure(test, .filter = "bc", .roots = "a");
	sim_expect(test, "a(I(b) S(b) T(b) c)", "aR c");
	KUNIT_EXPECT_EQ(test, sim_filtered('b', KFT_BY_ROOTS), 3);
	sim_expect(test, "I(a(b)) b", "aR@2 b@2");
}

static void each_task_has_its_own_scope(struct kunit *test)
{
	sim_configure(test, .filter = "abc", .graph = true);
	sim_expect(test, "a(b(T(c(a)) c))", "a0 b1 c0 a1 /a1 /c0 c2 /c2 /b1 /a0");
}

/* It offers far more keys than the map has room for, so that every bucket fills. */
static void taskmap_gives_each_key_its_own_number(struct kunit *test)
{
	int numbers[128], added = 0, i;
	struct kft_taskmap map;

	KUNIT_ASSERT_EQ(test, kft_taskmap_init(&map, 2), 0);
	for (i = 0; i < ARRAY_SIZE(numbers); i++) {
		numbers[i] = kft_taskmap_add(&map, (i + 1) * SZ_4K);
		added += numbers[i] >= 0;
	}
	KUNIT_EXPECT_EQ(test, added, 4 * KFT_TASKMAP_WAYS);
	/* Each removal leaves a hole, behind which the later keys must still be found. */
	for (i = 0; i < ARRAY_SIZE(numbers); i++) {
		KUNIT_EXPECT_EQ(test, kft_taskmap_find(&map, (i + 1) * SZ_4K), numbers[i]);
		if (numbers[i] >= 0)
			kft_taskmap_remove(&map, numbers[i]);
		KUNIT_EXPECT_EQ(test, kft_taskmap_find(&map, (i + 1) * SZ_4K), -1);
	}
	KUNIT_EXPECT_NULL(test, memchr_inv(map.words, 0, 4 * KFT_BUCKET_WORDS * sizeof(long)));
	kft_taskmap_free(&map);
}

static struct kunit_case scope_cases[] = {
	KUNIT_CASE_PARAM(depth_counts_the_traced_callers, hook_gen_params),
	KUNIT_CASE_PARAM(depth_can_exceed_the_frames_of_a_scope, hook_gen_params),
	KUNIT_CASE_PARAM(only_calls_beneath_a_root_are_recorded, hook_gen_params),
	KUNIT_CASE_PARAM(condition_of_a_root_decides_for_its_callees, hook_gen_params),
	KUNIT_CASE_PARAM(open_call_stops_being_a_root, hook_gen_params),
	KUNIT_CASE_PARAM(no_call_is_a_root_once_the_roots_have_gone, hook_gen_params),
	KUNIT_CASE_PARAM(max_depth_leaves_out_deeper_calls, hook_gen_params),
	KUNIT_CASE_PARAM(max_calls_counts_outermost_calls, hook_gen_params),
	KUNIT_CASE_PARAM(end_of_an_unhooked_call_is_inferred, hook_gen_params),
	KUNIT_CASE_PARAM(missed_return_is_counted_and_its_call_dropped, hook_gen_params),
	KUNIT_CASE_PARAM(tail_call_nests_and_inherits_the_caller, hook_gen_params),
	KUNIT_CASE_PARAM(each_interrupt_level_has_its_own_scope, hook_gen_params),
	KUNIT_CASE_PARAM(root_covers_neither_interrupts_nor_other_tasks, hook_gen_params),
	KUNIT_CASE_PARAM(each_task_has_its_own_scope, hook_gen_params),
	KUNIT_CASE(taskmap_gives_each_key_its_own_number),
	{}
};

struct kunit_suite scope_suite = {
	.name = "kftrace_scope",
	.init = start,
	.exit = sim_exit,
	.test_cases = scope_cases,
};
