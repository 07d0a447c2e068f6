// SPDX-License-Identifier: GPL-2.0
/*
 * Tests the calls that stay open while the settings change or their task dies, the count of those
 * that are in the stub, and how the true return addresses of hooked calls are found. sim.h
 * explains the notation of the scripts and of the events.
 */
#include "sim.h"
#include "suites.h"

static void stop_tracing_b_and_z(struct kunit *test)
{
	sim_configure(test, .filter = "ac", .graph = true);
}

static void open_call_outlives_its_rule(struct kunit *test)
{
	sim_configure(test, .filter = "abcz", .graph = true);
	sim.action = stop_tracing_b_and_z;
	sim_expect(test, "a(b(z(* c)) b c)", "a0 b1 z2 c3 /c3 /z2 /b1 c1 /c1 /a0");
	KUNIT_EXPECT_EQ(test, sim_returns_missed(), 0);
	KUNIT_EXPECT_EQ(test, sim_open_scopes(), 0);
}

static void stop_graph(struct kunit *test)
{
	sim_configure(test, .filter = "abcz");
}

static void restart_graph(struct kunit *test)
{
	stop_graph(test);
	sim_configure(test, .filter = "abcdz", .no_return = "d", .graph = true);
}

static void returns_are_missed_once_the_graph_is_off(struct kunit *test)
{
	sim_configure(test, .filter = "abcz", .graph = true);
	sim.action = stop_graph;
	sim_expect(test, "a(z(b(* c)) c)", "a0 z1 b2 c c");
	KUNIT_EXPECT_EQ(test, sim_returns_missed(), 3);
	KUNIT_EXPECT_EQ(test, sim_stub_balance(), 0);
}

static void tail_call_from_a_stale_call_has_its_true_caller(struct kunit *test)
{
	sim_configure(test, .filter = "abc", .graph = true);
	sim.action = stop_graph;
	/* The call of c lets the fast path be tried for b. */
	sim_run(test, "a(* c)>b");
	trace_take(test, KFT_REC_CALL);
	trace_take(test, KFT_REC_ENTRY);
	KUNIT_EXPECT_EQ(test, trace_take(test, KFT_REC_ENTRY)->caller, sim.caller);
}

static void stale_return_ends_no_call_of_a_new_graph(struct kunit *test)
{
	restart_graph(test);
	sim.action = restart_graph;
	sim_expect(test, "a(b(* c) c(a))", "a0 b1 c0 /c0 c0 a1 /a1 /c0");
	KUNIT_EXPECT_EQ(test, sim_returns_missed(), 2);
	/* The call of d is still in the scope when b returns. */
	sim_expect(test, "a(b(* d) c)", "a0 b1 d0? c0 /c0");
	/* A tail call returns through the stale frame, and does get its EXIT. */
	sim_expect(test, "a(*)>b>c", "a0 b0 c1> /c1 /b0");
	KUNIT_EXPECT_EQ(test, sim_returns_missed(), 5);
	KUNIT_EXPECT_EQ(test, sim_stub_balance(), 0);
	KUNIT_EXPECT_EQ(test, sim_open_scopes(), 0);
}

static void expect_exact_balance(struct kunit *test)
{
	unsigned int depth, wrapped = 0;

	for (depth = 0; depth < sim.depth; depth++)
		wrapped += sim.frames[depth].hook == SIM_WRAPPED;
	KUNIT_EXPECT_EQ(test, sim_stub_balance(), wrapped);
}

static void balance_is_the_number_of_stub_frames(struct kunit *test)
{
	sim_configure(test, .filter = "abcz", .graph = true, .spec = "return $retval");
	sim.action = expect_exact_balance;
	sim_run(test, "* a(* b(*)>c(* z(* b(*))) * I(b(* N(c(*)))) T(b(*) *) *) *");
	KUNIT_EXPECT_STREQ(test, &sim.hooks[0], "ww-kww-w");
}

static void turn_tracing_off(struct kunit *test)
{
	set_bit(KFT_SLOW_OFF, &kft_live.slow_flags);
}

static void unrecorded_return_still_ends_its_call(struct kunit *test)
{
	sim_configure(test, .filter = "abz", .graph = true);
	sim.action = turn_tracing_off;
	sim_expect(test, "a(z(b>a(* b)))", "a0 z1 b2 a3>");
	KUNIT_EXPECT_EQ(test, sim_stub_balance(), 0);
	KUNIT_EXPECT_EQ(test, sim_open_scopes(), 0);
	KUNIT_EXPECT_EQ(test, sim_returns_missed(), 0);
}

static void exiting_task_abandons_its_stub_frames(struct kunit *test)
{
	sim_configure(test, .filter = "abcdz", .no_return = "d", .graph = true,
		      .spec = "return $retval");
	sim_expect(test, "a(z(d(b>c!!)!)!)!", "a0 z1 d2? b3 c4>");
	KUNIT_EXPECT_EQ(test, sim_stub_balance(), 2);
	KUNIT_EXPECT_EQ(test, sim_open_scopes(), 1);
	sim_end_task();
	KUNIT_EXPECT_EQ(test, sim_stub_balance(), 0);
	KUNIT_EXPECT_EQ(test, sim_open_scopes(), 0);
	KUNIT_EXPECT_EQ(test, sim_returns_missed(), 0);
}

/* The call may only seem to have ended, and the stub must not be unloaded beneath it. */
static void dropped_call_stays_in_the_balance(struct kunit *test)
{
	sim_configure(test, .filter = "abc", .graph = true);
	sim_expect(test, "a(b! c)", "a0 b1 c1 /c1 /a0");
	sim_end_task();
	KUNIT_EXPECT_EQ(test, sim_stub_balance(), 1);
}

/* Asks for the return address of each open call, as an unwinder does from the innermost on. */
static void look_up_callers(struct kunit *test)
{
	struct kft_hooked_cursor cursor = {};
	unsigned int depth = sim.depth, *found = test->priv;

	while (depth--) {
		const struct sim_frame *frame = &sim.frames[depth];
		unsigned long wanted = frame->hook == SIM_KRETPROBED ? sim.caller + depth : 0;
		unsigned long frame_addr = kft_frame_addr(&frame->call);
		struct kft_hooked_cursor fresh = {};

		KUNIT_EXPECT_EQ(test, kft_hooked_caller(&cursor, frame_addr), wanted);
		KUNIT_EXPECT_EQ(test, kft_hooked_caller(&fresh, frame_addr), wanted);
		*found += !!wanted;
	}
}

static void expect_hooked_callers(struct kunit *test, const char *script, unsigned int count)
{
	unsigned int found = 0;

	test->priv = &found;
	sim.action = look_up_callers;
	sim_run(test, script);
	KUNIT_EXPECT_EQ_MSG(test, found, count, "'%s'", script);
}

static void unwinder_gets_the_callers_of_hooked_calls(struct kunit *test)
{
	struct kft_hooked_cursor cursor = {};

	sim_configure(test, .filter = "abcd", .no_return = "d", .graph = true, .no_wrap = true);
	expect_hooked_callers(test, "a(x(b(a(d(*)))))", 3);
	expect_hooked_callers(test, "a(b(S(c(I(a(b(*)))))))", 5);
	/* The outermost of those calls has returned by now. */
	KUNIT_EXPECT_EQ(test, kft_hooked_caller(&cursor, kft_frame_addr(&sim.frames[0].call)), 0);

	/* A wrapped call keeps its return address. */
	sim_configure(test, .filter = "abcd", .graph = true);
	sim.shared = "b";
	expect_hooked_callers(test, "a(b(S(c(I(a(b(*)))))))", 2);
}

static struct kunit_case returns_cases[] = {
	KUNIT_CASE(open_call_outlives_its_rule),
	KUNIT_CASE(returns_are_missed_once_the_graph_is_off),
	KUNIT_CASE(tail_call_from_a_stale_call_has_its_true_caller),
	KUNIT_CASE(stale_return_ends_no_call_of_a_new_graph),
	KUNIT_CASE(balance_is_the_number_of_stub_frames),
	KUNIT_CASE(unrecorded_return_still_ends_its_call),
	KUNIT_CASE(exiting_task_abandons_its_stub_frames),
	KUNIT_CASE(dropped_call_stays_in_the_balance),
	KUNIT_CASE(unwinder_gets_the_callers_of_hooked_calls),
	{}
};

struct kunit_suite returns_suite = {
	.name = "kftrace_returns",
	.init = sim_init,
	.exit = sim_exit,
	.test_cases = returns_cases,
};
