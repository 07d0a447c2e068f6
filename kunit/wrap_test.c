// SPDX-License-Identifier: GPL-2.0
/*
 * Tests which calls are wrapped, and which fall back to the kretprobe or to being inferred. sim.h
 * explains the notation of the scripts, of the events and of the hooks.
 */
#include "sim.h"

#include "arch/wrap.h"
#include "suites.h"

static void expect_hooks(struct kunit *test, const char *script, const char *hooks)
{
	KUNIT_EXPECT_STREQ_MSG(test, &sim.hooks[0], hooks, "in '%s'", script);
	KUNIT_EXPECT_EQ(test, sim_stub_balance(), 0);
	KUNIT_EXPECT_EQ(test, sim_open_scopes(), 0);
}

/*
 * The tests run each script three times: with nothing cached, with the fast paths ready, and with
 * the slow path forced.
 */
#define ROUNDS	3

static void start_round(unsigned int round)
{
	assign_bit(KFT_SLOW_FORCED, &kft_live.slow_flags, round == ROUNDS - 1);
	if (!round)
		kft_fast_paths_reset();
}

static void expect_graph(struct kunit *test, const char *script, const char *hooks,
			 const char *events)
{
	unsigned int round;

	for (round = 0; round < ROUNDS; round++) {
		start_round(round);
		sim_expect(test, script, events);
		expect_hooks(test, script, hooks);
	}
}

/* For a script in which each call makes the next one. Every call must have its EXIT. */
static void expect_nested(struct kunit *test, const char *script, const char *hooks)
{
	unsigned int round, depth;

	for (round = 0; round < ROUNDS; round++) {
		start_round(round);
		sim_run(test, script);
		expect_hooks(test, script, hooks);
		for (depth = 0; depth < strlen(hooks); depth++)
			KUNIT_EXPECT_EQ(test, trace_take(test, KFT_REC_CALL)->depth, depth);
		while (depth--)
			KUNIT_EXPECT_EQ(test, trace_take(test, KFT_REC_EXIT)->depth, depth);
	}
	KUNIT_EXPECT_EQ(test, sim_returns_missed(), 0);
}

static void expect_allowance(struct kunit *test, const char *context, unsigned int allowance)
{
	static const u16 sizes[] = { SIM_FRAME_SIZE, 112, KFT_COPY_MAX };
	unsigned int i, fit;

	for (i = 0; i < ARRAY_SIZE(sizes); i++) {
		memset16(sim.frame_sizes, sizes[i], SIM_FUNCS);
		fit = allowance / (sizes[i] + KFT_STUB_FRAME);
		expect_nested(test, sim_repeat(test, context, "a(", fit + 2, ""),
			      sim_repeat(test, "", "w", fit, "kk"));
		KUNIT_EXPECT_EQ(test, sim.stack_added, allowance);
	}
}

static void wrapping_stops_at_the_allowance(struct kunit *test)
{
	sim_configure(test, .filter = "a", .graph = true);
	expect_allowance(test, "", KFT_TASK_ALLOWANCE);
	expect_allowance(test, "S(", KFT_IRQ_ALLOWANCE);
	expect_allowance(test, "I(", KFT_IRQ_ALLOWANCE);
}

static void set_allowance(struct kunit *test, unsigned int bytes)
{
	struct kft_scope *scope;

	sim_expect(test, "a", "a0 /a0");
	scope = kft_scope_find(KFT_LEVEL_TASK);
	KUNIT_ASSERT_NOT_NULL(test, scope);
	scope->calls[0].room = bytes;
}

static void stubs_own_frame_must_fit_too(struct kunit *test)
{
	sim_configure(test, .filter = "a", .graph = true);
	set_allowance(test, SIM_FRAME_SIZE + KFT_STUB_FRAME);
	expect_nested(test, "a(a)", "wk");
	set_allowance(test, SIM_FRAME_SIZE);
	expect_nested(test, "a(a)", "kk");
}

static void end_of_a_tasks_stack_is_left_alone(struct kunit *test)
{
	sim_configure(test, .filter = "ab", .graph = true);
	/* The task starts a kilobyte down its stack, so z's frame ends in the reserve. */
	sim.frame_sizes['z' - 'a'] = THREAD_SIZE - KFT_STACK_RESERVE - SZ_1K;
	expect_graph(test, "a(z(y(b)) b)", "wkw", "a0 b1 /b1 b1 /b1 /a0");
}

static void each_call_falls_back_by_itself(struct kunit *test)
{
	sim_configure(test, .filter = "ab", .graph = true);
	sim.frame_sizes[0] = KFT_COPY_MAX;
	/* A fourth copy of a's frame does not fit, but one of b's still does. */
	expect_nested(test, "a(a(a(a(a(b(b", "wwwwkkw");
	sim.frame_sizes[0] = KFT_COPY_MAX + 16;
	expect_nested(test, "b(a(b(b", "wwkw");
}

static void inferred_call_passes_the_allowance_on(struct kunit *test)
{
	sim_configure(test, .filter = "ad", .no_return = "d", .graph = true);
	set_allowance(test, 2 * (SIM_FRAME_SIZE + KFT_STUB_FRAME));
	expect_graph(test, "a(d(a(d(a))) a)", "w-w-kw", "a0 d1? a2 d3? a4 /a4 /a2 a1 /a1 /a0");
}

static void wrapped_and_kretprobed_calls_nest(struct kunit *test)
{
	static const char script[] = "a(b(c(z) b) c) b";
	static const char events[] = "a0 b1 c2 z3 /z3 /c2 b2 /b2 /b1 c1 /c1 /a0 b0 /b0";

	sim_configure(test, .filter = "abcz", .graph = true);
	expect_graph(test, script, "wwwkwww", events);
	KUNIT_EXPECT_EQ(test, local64_read(&trace.cpu->counters[KFT_CALLS_WRAPPED]), ROUNDS * 6);
	KUNIT_EXPECT_EQ(test, local64_read(&trace.cpu->counters[KFT_CALLS_NOT_WRAPPED]), ROUNDS);
	sim.shared = "b";
	expect_graph(test, script, "wkwkkwk", events);
	sim_configure(test, .filter = "abcz", .graph = true, .no_wrap = true);
	expect_graph(test, script, "kkkkkkk", events);
	KUNIT_EXPECT_EQ(test, sim_returns_missed(), 0);
}

static void without_a_graph_only_the_root_is_hooked(struct kunit *test)
{
	sim_configure(test, .filter = "b", .roots = "a");
	expect_graph(test, "a(b a(b))>b b", "w-----", "aR b a b b");
}

static void full_kretprobe_loses_only_the_return(struct kunit *test)
{
	sim_configure(test, .filter = "abcz", .graph = true);
	sim.kretprobe_is_full = true;
	expect_graph(test, "a(z(b) c)", "w-ww", "a0 z1 b2 /b2 c1 /c1 /a0");
	KUNIT_EXPECT_EQ(test, sim_returns_missed(), ROUNDS);
}

static void calls_beyond_the_scope_get_the_kretprobe(struct kunit *test)
{
	unsigned int depth;

	sim_configure(test, .filter = "a", .graph = true);
	set_allowance(test, SZ_8K);
	for (depth = KFT_SCOPE_FRAMES; depth <= SIM_MAX_DEPTH; depth++)
		expect_nested(test, sim_repeat(test, "", "a(", depth, ""),
			      sim_repeat(test, sim_repeat(test, "", "w", KFT_SCOPE_FRAMES, ""), "k",
					 depth - KFT_SCOPE_FRAMES, ""));
}

static void tail_call_beyond_the_scope_is_inferred(struct kunit *test)
{
	unsigned int depth;

	sim_configure(test, .filter = "ab", .graph = true);
	set_allowance(test, SZ_8K);
	sim_run(test, sim_repeat(test, "", "a(", KFT_SCOPE_FRAMES - 1, "a>b"));
	expect_hooks(test, "a(...a>b)", sim_repeat(test, "", "w", KFT_SCOPE_FRAMES, "-"));
	for (depth = 0; depth <= KFT_SCOPE_FRAMES; depth++)
		KUNIT_EXPECT_EQ(test, trace_take(test, KFT_REC_CALL)->depth, depth);
	KUNIT_EXPECT_EQ(test, trace.event.call, KFT_CALL_INFERRED | KFT_CALL_TAIL);
	for (depth = KFT_SCOPE_FRAMES; depth--; )
		KUNIT_EXPECT_EQ(test, trace_take(test, KFT_REC_EXIT)->depth, depth);
}

static void tail_calls_share_the_stubs_frame(struct kunit *test)
{
	sim_configure(test, .filter = "abcdz", .no_return = "d", .graph = true);
	expect_graph(test, "a>b>c", "w--", "a0 b1> c2> /c2 /b1 /a0");
	KUNIT_EXPECT_EQ(test, sim.stack_added, SIM_FRAME_SIZE + KFT_STUB_FRAME);
	expect_graph(test, "a(c)>x>b(c>a c)", "ww-w-w",
		     "a0 c1 /c1 b1> c2 a3> /a3 /c2 c2 /c2 /b1 /a0");
	expect_graph(test, "I(a>b a)", "w-w", "a0@2 b1>@2 /b1 /a0 a0@2 /a0");
	/* Only a call that has been hooked makes the next one a tail call. */
	expect_graph(test, "x>a", "w", "a0 /a0");
	expect_graph(test, "a>d(c)>b", "w-w-", "a0 d1?> c2 /c2 b1> /b1 /a0");
	/* The scope cannot hold the address of z, and the stub's return address must stay. */
	expect_graph(test, "a>z", "w-", "a0 z1?> /a0");
	expect_graph(test, "z>a>b(c)", "kkkw", "z0 a1> b2> c3 /c3 /b2 /a1 /z0");
	sim.shared = "b";
	expect_graph(test, "a>b", "w-", "a0 b1> /b1 /a0");
	KUNIT_EXPECT_EQ(test, sim_returns_missed(), 0);
}

/* By itself, d would be at the level of an interrupt, and a at that of the task. */
static void tail_call_stays_at_the_wrapped_calls_level(struct kunit *test)
{
	sim_configure(test, .filter = "ad", .irq_entry = "d", .graph = true);
	expect_graph(test, "d>a", "w-", "d0@2 a1>@2 /a1 /d0");
	expect_graph(test, "a>d", "w-", "a0 d1> /d1 /a0");
	KUNIT_EXPECT_EQ(test, sim_returns_missed(), 0);
}

static void tail_calls_show_the_first_calls_place(struct kunit *test)
{
	const struct kft_event *event = &trace.event;
	unsigned int i;

	sim_configure(test, .filter = "abc", .graph = true);
	sim.return_regs[KFT_RETURN_REG] = 42;
	sim_run(test, "a>b>c");
	for (i = 0; i < 6; i++) {
		trace_take(test, i < 3 ? KFT_REC_CALL : KFT_REC_EXIT);
		KUNIT_EXPECT_EQ(test, event->stamp & KFT_POSITION_MASK,
				kft_position(kft_frame_addr(&sim.frames[0].call)));
		if (i < 3)
			KUNIT_EXPECT_EQ(test, event->caller, sim.caller);
		else
			KUNIT_EXPECT_EQ(test, event->retval, 42);
	}
}

static void count_in_first_arg(struct kunit *test)
{
	sim.regs[kft_arg_reg(0)]++;
}

/*
 * Each call of 'a' fetches its first argument at its return, and each '*' in @script adds one to
 * that argument. @values has a digit for each EXIT of 'a'.
 */
static void expect_fetched(struct kunit *test, const char *script, const char *hooks,
			   const char *values)
{
	struct kft_fetched value;
	unsigned int round;

	sim_configure(test, .filter = "ab", .graph = true, .spec = "return $arg1:u8");
	sim.action = count_in_first_arg;
	for (round = 0; round < ROUNDS; round++) {
		unsigned int used = 0, offset = 0;
		char found[16] = "";

		start_round(round);
		sim.regs[kft_arg_reg(0)] = '0';
		sim_run(test, script);
		expect_hooks(test, script, hooks);
		for (; trace_next(test) && used < sizeof(found) - 1; offset = 0)
			if (kft_event_value(&trace.event, &offset, &value))
				found[used++] = *(const char *)value.data;
		KUNIT_EXPECT_STREQ_MSG(test, &found[0], values, "in '%s'", script);
	}
	KUNIT_EXPECT_EQ(test, sim_returns_missed(), 0);
}

static void each_return_fetches_from_its_own_call(struct kunit *test)
{
	expect_fetched(test, "a(* b(a(*)) a(*))", "wwww", "120");
	expect_fetched(test, "a(*)>b>a(* a(*))>b", "w--w-", "210");
	expect_fetched(test, "b>a(*)>a(*) a", "w--w", "102");
}

static void scope_keeps_only_so_many_fetches(struct kunit *test)
{
	static_assert(KFT_SCOPE_FETCHES == 6);
	/* Nothing is wrapped beneath three such calls, until the third has returned. */
	expect_fetched(test, "a(* a(* a(* a(* b) b) b a))", "wwwkkkww", "32410");
	/* Their tail calls can use the rest, and the one after those is inferred. */
	expect_fetched(test, "a(* a(* a(*)>a(*)>a(*)>a(*)>a(*)>b))", "www-----", "543210");
}

static struct kunit_case wrap_cases[] = {
	KUNIT_CASE(wrapping_stops_at_the_allowance),
	KUNIT_CASE(stubs_own_frame_must_fit_too),
	KUNIT_CASE(end_of_a_tasks_stack_is_left_alone),
	KUNIT_CASE(each_call_falls_back_by_itself),
	KUNIT_CASE(inferred_call_passes_the_allowance_on),
	KUNIT_CASE(wrapped_and_kretprobed_calls_nest),
	KUNIT_CASE(without_a_graph_only_the_root_is_hooked),
	KUNIT_CASE(full_kretprobe_loses_only_the_return),
	KUNIT_CASE(calls_beyond_the_scope_get_the_kretprobe),
	KUNIT_CASE(tail_call_beyond_the_scope_is_inferred),
	KUNIT_CASE(tail_calls_share_the_stubs_frame),
	KUNIT_CASE(tail_call_stays_at_the_wrapped_calls_level),
	KUNIT_CASE(tail_calls_show_the_first_calls_place),
	KUNIT_CASE(each_return_fetches_from_its_own_call),
	KUNIT_CASE(scope_keeps_only_so_many_fetches),
	{}
};

struct kunit_suite wrap_suite = {
	.name = "kftrace_wrap",
	.init = sim_init,
	.exit = sim_exit,
	.test_cases = wrap_cases,
};
