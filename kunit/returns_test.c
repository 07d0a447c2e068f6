// SPDX-License-Identifier: GPL-2.0
/*
 * Tests how hooks/returns.c attaches, keeps and detaches return hooks, and how the true return
 * addresses of hooked calls are found. sim.h describes the simulated hooks and the notation.
 */
#include <linux/sched/signal.h>

#include "hooks/pools.h"
#include "hooks/returns.h"
#include "sim.h"
#include "suites.h"
#include "symbols/symbols.h"

/* Traces the graph of @funcs, and expects @log to be the operations on hooks that this takes. */
static void expect_change(struct kunit *test, const char *funcs, int err, const char *log)
{
	const struct sim_config config = { .filter = funcs, .graph = true };

	KUNIT_EXPECT_EQ_MSG(test, sim_try_configure(test, &config), err, "'%s'", funcs);
	KUNIT_EXPECT_STREQ_MSG(test, &sim.hook_log[0], log, "'%s'", funcs);
}

static void change_touches_only_the_hooks_that_differ(struct kunit *test)
{
	expect_change(test, "abc", 0, "+a +b +c");
	expect_change(test, "abc", 0, "");
	expect_change(test, "bcd", 0, "+d -a");
	KUNIT_EXPECT_TRUE(test, sim.hooks_left);
	KUNIT_EXPECT_EQ(test, kft_progress.hooked, 3);
	sim_expect(test, "a(b(d))", "b0 d1 /d1 /b0");

	/* Without a graph, only a root needs its return. */
	sim_configure(test, .filter = "bd", .roots = "c");
	KUNIT_EXPECT_STREQ(test, &sim.hook_log[0], "-b -d");
	expect_change(test, NULL, 0, "-c");
	KUNIT_EXPECT_FALSE(test, sim.hooks_left);
	KUNIT_EXPECT_EQ(test, kft_progress.hooked, 0);
}

static void shared_hook_stays_only_if_all_its_sites_do(struct kunit *test)
{
	sim.ops.multi_site = true;
	expect_change(test, "abqr", 0, "+ab +qr");
	expect_change(test, "abcdqr", 0, "+cd");
	expect_change(test, "acdqr", 0, "+a -ab");
	KUNIT_EXPECT_EQ(test, kft_progress.hooked, 5);
	sim_expect(test, "a(b(r))", "a0 r1 /r1 /a0");
}

static void init_text_gets_a_hook_of_its_own(struct kunit *test)
{
	sim.ops.multi_site = true;
	sim_configure(test, .filter = "s");
	sim_site('s')->symbol->init = true;
	expect_change(test, "qrs", 0, "+qr +s");
}

static void fetching_at_the_return_needs_a_larger_hook(struct kunit *test)
{
	sim.ops.multi_site = true;
	expect_change(test, "abc", 0, "+abc");
	sim_configure(test, .filter = "abc", .graph = true, .spec = "return $retval");
	KUNIT_ASSERT_STREQ(test, &sim.hook_log[0], "+bc +a -abc");
	KUNIT_EXPECT_EQ(test, kft_return_data_size(&sim_hook('a')->hook),
			sizeof(struct kft_return_data));
	KUNIT_EXPECT_LT(test, kft_return_data_size(&sim_hook('b')->hook),
			sizeof(struct kft_return_data));
	expect_change(test, "abc", 0, "");
}

static void failure_half_way_leaves_the_old_hooks(struct kunit *test)
{
	u64 held;

	expect_change(test, "ab", 0, "+a +b");
	held = kft_pools_held;
	sim.failing_func = 'e';
	sim.attach_error = -ENOMEM;
	expect_change(test, "bcdef", -ENOMEM, "+c +d -c -d");
	KUNIT_EXPECT_EQ(test, kft_pools_held, held);
	KUNIT_EXPECT_EQ(test, kft_progress.hooked, 2);
	sim_expect(test, "a(b(c))", "a0 b1 /b1 /a0");

	sim.attach_error = 0;
	expect_change(test, "bcdef", 0, "+c +d +e +f -a");
}

static void site_that_the_kernel_refuses_is_inferred(struct kunit *test)
{
	sim.failing_func = 'b';
	sim.attach_error = -EOPNOTSUPP;
	expect_change(test, "abc", 0, "+a +c");
	KUNIT_EXPECT_EQ(test, kft_progress.hooked, 2);
	sim_expect(test, "a(b(c))", "a0 b1? c2 /c2 /a0");
}

static void no_hook_is_attached_without_calibration(struct kunit *test)
{
	sim.calibrate_error = -ENOMEM;
	expect_change(test, "ab", -ENOMEM, "");
	sim.calibrate_error = -EOPNOTSUPP;
	expect_change(test, "ab", 0, "");
	sim_expect(test, "a(b)", "a0? b1?");
}

static void expect_change_under_signal(struct kunit *test, int signal, int err, const char *log)
{
	allow_signal(signal);
	send_sig(signal, current, 1);
	expect_change(test, "ab", err, log);
	flush_signals(current);
}

static void only_a_signal_to_stop_ends_a_change(struct kunit *test)
{
	expect_change_under_signal(test, SIGINT, -EINTR, "");
	expect_change_under_signal(test, SIGTERM, -EINTR, "");
	expect_change_under_signal(test, SIGCHLD, 0, "+a +b");
}

static void pause_reaches_every_hook(struct kunit *test)
{
	expect_change(test, "ab", 0, "+a +b");
	kft_returns_pause(true);
	kft_returns_pause(false);
	KUNIT_EXPECT_STREQ(test, &sim.hook_log[0], "+a +b pause:a pause:b resume:a resume:b");
}

static void missed_calls_are_counted_once(struct kunit *test)
{
	expect_change(test, "ab", 0, "+a +b");
	sim_hook('a')->missed = 2;
	sim_hook('a')->also_missed = 3;
	sim_hook('b')->missed = 10;
	kft_returns_count_missed();
	trace_take_gap(test, 15, BIT(KFT_LOST_MISSED));

	/* The kernel's counts are not atomic, so one can step back. */
	sim_hook('b')->missed = 9;
	kft_returns_count_missed();
	sim_expect(test, "", "");

	/* The slow path, which an interrupt takes, looks at the counts before it records. */
	sim_hook('a')->missed++;
	sim_expect(test, "I(a)", "lost:1 a0@2 /a0");

	/* A hook's last count is taken before the hook goes. */
	sim_hook('b')->missed = 14;
	expect_change(test, "a", 0, "-b");
	trace_take_gap(test, 4, BIT(KFT_LOST_MISSED));
}

static void calls_missed_while_tracing_is_off_are_not_lost(struct kunit *test)
{
	expect_change(test, "a", 0, "+a");
	set_bit(KFT_SLOW_OFF, &kft_live.slow_flags);
	sim_hook('a')->missed = 5;
	kft_returns_count_missed();
	clear_bit(KFT_SLOW_OFF, &kft_live.slow_flags);
	sim_hook('a')->missed = 6;
	kft_returns_count_missed();
	sim_expect(test, "", "lost:1");
}

static void stop_tracing_b(struct kunit *test)
{
	expect_change(test, "ac", 0, "-b");
	KUNIT_EXPECT_EQ(test, atomic_long_read(&kft_returns_missed), 1);
}

static void open_call_of_a_detached_hook_is_inferred(struct kunit *test)
{
	expect_change(test, "abc", 0, "+a +b +c");
	sim.action = stop_tracing_b;
	sim_expect(test, "a(b(* c) c)", "a0 b1 c2 /c2 c1 /c1 /a0");
	KUNIT_EXPECT_EQ(test, atomic_long_read(&kft_returns_missed), 1);
	KUNIT_EXPECT_EQ(test, sim_open_scopes(), 0);
}

/* Asks for the return address of each open call, as an unwinder does from the innermost on. */
static void look_up_callers(struct kunit *test)
{
	struct kft_hooked_cursor cursor = {};
	unsigned int depth = sim.depth, *found = test->priv;

	while (depth--) {
		unsigned long frame_addr = kft_frame_addr(&sim.frames[depth].call);
		unsigned long wanted = sim.frames[depth].hook ? sim.caller + depth : 0;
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
	sim.caller = sim_address('x');
	sim.action = look_up_callers;
	sim_run(test, script);
	KUNIT_EXPECT_EQ_MSG(test, found, count, "'%s'", script);
}

static void unwinder_gets_the_callers_of_hooked_calls(struct kunit *test)
{
	struct kft_hooked_cursor cursor = {};

	sim_configure(test, .filter = "abcd", .no_return = "d", .graph = true);
	expect_hooked_callers(test, "a(x(b(a(d(*)))))", 3);
	expect_hooked_callers(test, "a(b(S(c(I(a(b(*)))))))", 5);
	/* The outermost of those calls has returned by now. */
	KUNIT_EXPECT_EQ(test, kft_hooked_caller(&cursor, kft_frame_addr(&sim.frames[0].call)), 0);
}

static struct kunit_case returns_cases[] = {
	KUNIT_CASE(change_touches_only_the_hooks_that_differ),
	KUNIT_CASE(shared_hook_stays_only_if_all_its_sites_do),
	KUNIT_CASE(init_text_gets_a_hook_of_its_own),
	KUNIT_CASE(fetching_at_the_return_needs_a_larger_hook),
	KUNIT_CASE(failure_half_way_leaves_the_old_hooks),
	KUNIT_CASE(site_that_the_kernel_refuses_is_inferred),
	KUNIT_CASE(no_hook_is_attached_without_calibration),
	KUNIT_CASE(only_a_signal_to_stop_ends_a_change),
	KUNIT_CASE(pause_reaches_every_hook),
	KUNIT_CASE(missed_calls_are_counted_once),
	KUNIT_CASE(calls_missed_while_tracing_is_off_are_not_lost),
	KUNIT_CASE(open_call_of_a_detached_hook_is_inferred),
	KUNIT_CASE(unwinder_gets_the_callers_of_hooked_calls),
	{}
};

struct kunit_suite returns_suite = {
	.name = "kftrace_returns",
	.init = sim_init,
	.exit = sim_exit,
	.test_cases = returns_cases,
};
