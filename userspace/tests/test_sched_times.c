// SPDX-License-Identifier: GPL-2.0
/* The split of each call's time, and the views of profile and export that show it. */
#include "base/memory.h"
#include "tests/schedule.h"
#include "tests/test.h"

static struct bytes seen;

static void note_split(struct calls *calls, struct track *track, struct call *call,
		       enum call_end how, const struct kft_event *exit)
{
	const u64 *ns = calls->split ? calls->split->ns : NULL;

	if (ns)
		bytes_printf(&seen, "%llu/%llu/%llu/%llu ", ns[0], ns[1], ns[2], ns[3]);
	else
		bytes_printf(&seen, "none ");
}

static void note_sleep(struct calls *calls, const struct kft_event *event)
{
	const struct sleep *sleep = calls->sched.sleep;

	if (sleep)
		bytes_printf(&seen, "[%llu+%llu+%llu by %d] ", sleep->ns, sleep->sleeping_ns,
			     sleep->runnable_ns, sleep->wake ? (int)sleep->wake->tid : -1);
}

/* Expects each call as running/irq/runnable/sleeping and each sleep in brackets, as they end. */
static void assert_splits(const char *wanted)
{
	static const struct calls_ops ops = { .end = note_split, .other = note_sleep };
	struct calls calls = { .ops = &ops, .ahead.source = schedule_source() };

	calls_read(&calls);
	source_close(calls.ahead.source);
	assert_string_equal((char *)seen.data, wanted);
	bytes_free(&seen);
	schedule_reset(NULL);
}

/* Task 8 sleeps, task 9 wakes it from CPU 1, and it runs on CPU 0 again. */
static void nap(u64 from_ns, u64 woken_ns, u64 run_ns)
{
	ev_sched(from_ns, KFT_SCHED_SLEEP, 8);
	at_task(9, 1, 0);
	ev_sched(woken_ns, KFT_SCHED_WAKE, 8);
	at_task(8, 0, 0);
	ev_sched(run_ns, KFT_SCHED_RUN, 8);
}

static void handlers_count_for_the_levels_below(void **state)
{
	ev_call(100, FN_ROOT, 0);
	ev_irq(110, KFT_SCHED_IRQ_ENTER, 1);
	at_task(8, 0, 1);
	ev_call(112, FN_WORK, 0);
	at_task(8, 0, 2);
	ev_irq(120, KFT_SCHED_IRQ_ENTER, 2);
	ev_irq(121, KFT_SCHED_IRQ_ENTER, 2);
	ev_call(122, FN_TICK, 0);
	ev_exit(124, 0);
	ev_irq(125, KFT_SCHED_IRQ_LEAVE, 2);
	ev_irq(127, KFT_SCHED_IRQ_LEAVE, 2);
	at_task(8, 0, 1);
	/* With PREEMPT_RT, a softirq can lose its CPU. */
	ev_sched(130, KFT_SCHED_PREEMPT, 8);
	ev_sched(170, KFT_SCHED_RUN, 8);
	ev_exit(175, 0);
	ev_irq(180, KFT_SCHED_IRQ_LEAVE, 1);
	at_task(8, 0, 0);
	nap(200, 500, 520);
	ev_exit(530, 0);
	assert_splits("2/0/0/0 16/7/40/0 [200+300+20 by 9] 40/30/60/300 ");
}

static void a_wake_can_come_before_its_sleep(void **state)
{
	ev_call(100, FN_ROOT, 0);
	ev_sched(109, KFT_SCHED_WAKE, 8)->tid = 5;
	ev_sched(110, KFT_SCHED_SLEEP, 8);
	ev_sched(120, KFT_SCHED_RUN, 8);
	/* This one prevents a sleep, and has nothing to do with the next. */
	ev_sched(130, KFT_SCHED_WAKE, 8)->tid = 6;
	nap(140, 190, 195);
	ev_exit(200, 0);
	assert_splits("[110+0+10 by 5] [140+50+5 by 9] 35/0/15/50 ");
}

static void calls_on_the_way_off_the_cpu_are_running(void **state)
{
	ev_call(100, FN_ROOT, 0);
	ev_sched(110, KFT_SCHED_PREEMPT, 8);
	ev_call(111, FN_TICK, 1)->state = KFT_STATE_IRQS_OFF;
	ev_exit(114, 1)->state = KFT_STATE_IRQS_OFF;
	at_task(8, 1, 0);
	ev_sched(150, KFT_SCHED_RUN, 8);
	ev_exit(160, 0);
	assert_splits("3/0/0/0 24/0/36/0 ");
}

static void parts_add_up_to_a_rounded_duration(void **state)
{
	ev_call(100, FN_ROOT, 0);
	nap(100, 150, 160);
	ev_exit(160, 0)->duration_ns = 59;
	assert_splits("[100+50+10 by 9] 0/0/9/50 ");
}

static void lose_on(u32 cpu, enum kft_lost_cause cause, bool asleep)
{
	ev_call(100, FN_ROOT, 0);
	if (asleep)
		ev_sched(105, KFT_SCHED_SLEEP, 8);
	ev_gap(110, 120, cause)->cpu = cpu;
	if (asleep) {
		ev_sched(122, KFT_SCHED_WAKE, 8);
		ev_sched(125, KFT_SCHED_RUN, 8);
	}
	ev_call(130, FN_WAIT, 1);
	ev_exit(140, 1);
	ev_exit(150, 0);
}

static void only_a_gap_that_can_hide_a_switch_voids_the_split(void **state)
{
	lose_on(0, KFT_LOST_FULL, false);
	assert_splits("10/0/0/0 none ");
	lose_on(1, KFT_LOST_FULL, false);
	assert_splits("10/0/0/0 50/0/0/0 ");
	lose_on(1, KFT_LOST_FULL, true);
	assert_splits("[105+20+0 by -1] 10/0/0/0 none ");
	lose_on(0, KFT_LOST_SHED, false);
	assert_splits("10/0/0/0 50/0/0/0 ");
}

static void a_missing_event_voids_the_split(void **state)
{
	static const enum kft_sched_what alone[] = {
		KFT_SCHED_PREEMPT, KFT_SCHED_SLEEP, KFT_SCHED_RUN, KFT_SCHED_IRQ_ENTER,
		KFT_SCHED_IRQ_LEAVE,
	};

	for (size_t i = 0; i < ARRAY_SIZE(alone); i++) {
		ev_call(100, FN_ROOT, 0);
		ev_irq(110, alone[i], 2);
		ev_exit(120, 0);
		ev_call(130, FN_ROOT, 0);
		ev_exit(135, 0);
		assert_splits("none 5/0/0/0 ");
	}
	ev_call(100, FN_ROOT, 0);
	ev_exit(120, 0)->cpu = 1;
	assert_splits("none ");
	ev_call(100, FN_ROOT, 0);
	ev_exit(120, 0)->epoch = 2;
	assert_splits("none ");
}

/* root() runs for 30 ns itself, and wait() runs for 10 ns and has a nap. */
static void request_at(u64 ns, u64 sleeping_ns)
{
	ev_call(ns, FN_ROOT, 0);
	ev_call(ns + 20, FN_WAIT, 1);
	nap(ns + 25, ns + 25 + sleeping_ns, ns + 32 + sleeping_ns);
	ev_exit(ns + 37 + sleeping_ns, 1);
	ev_exit(ns + 47 + sleeping_ns, 0);
}

static void table_splits_the_time_that_it_is_sorted_by(void **state)
{
	struct paths paths __cleanup(paths_free) = { .shallow = true };
	struct profile_options options = { .order = PROFILE_TOTAL };
	const char *text;
	char *caveat;

	request_at(1000, 100);
	request_at(2000, 200);
	ev_call(3000, FN_WAIT, 0);
	ev_exit(3005, 0)->epoch = 2;
	schedule_add_up(&paths, &options);
	view_profile(&paths, &options, output_begin());
	text = output_end();
	assert_contains(text, "MAX    RUNNING        IRQ   RUNNABLE   SLEEPING  FUNCTION\n");
	assert_contains(text, "247 ns      80 ns       0 ns      14 ns     300 ns  root\n");
	assert_contains(text, "      20 ns       0 ns      14 ns     300 ns  wait  (1 not split)\n");
	options.order = PROFILE_SELF_SPLIT + TIME_SLEEPING;
	view_profile(&paths, &options, output_begin());
	text = output_end();
	assert_contains(strstr(text, "wait"), "      60 ns       0 ns       0 ns       0 ns  root\n");
	options.json = true;
	view_profile(&paths, &options, output_begin());
	text = output_end();
	assert_contains(text, "\"running_ns\":80,\"irq_ns\":0,\"runnable_ns\":14,\"sleeping_ns\":300,");
	assert_contains(text, "\"self_runnable_ns\":14,\"self_sleeping_ns\":300,\"split\":2");
	caveat = losses_caveat(&paths.losses);
	assert_contains(caveat, "a switch may be missing: 1");
	free(caveat);
}

static void each_kind_of_time_can_be_the_weight(void **state)
{
	static const char *const wanted[TIME_KINDS] = {
		"root 30\nroot;wait 10\n", "", "root;wait 7\n", "root;wait 100\n",
	};
	struct profile_options options = { 0 };

	request_at(1000, 100);
	for (int kind = 0; kind < TIME_KINDS; kind++) {
		struct paths paths __cleanup(paths_free) = { .only = &time_names[kind] };

		schedule_add_up(&paths, &options);
		view_folded(&paths, true, output_begin());
		assert_string_equal(output_end(), wanted[kind]);
	}
}

static void slowest_names_the_kind_of_the_extra_time(void **state)
{
	struct paths paths __cleanup(paths_free) = { 0 };
	struct profile_options options = { 0 };
	struct source *again;
	const char *text;

	request_at(1000, 100);
	request_at(2000, 600);
	request_at(3000, 100);
	schedule_add_up(&paths, &options);
	again = schedule_source();
	view_slowest(&paths, again, profile_timed_func(&paths, "root"), 1, &options, output_begin());
	source_close(again);
	text = output_end();
	assert_contains(text, "40 ns running, 0 ns in interrupts, 7 ns waiting for a CPU, 600 ns asleep\n");
	assert_contains(text, "# extra:   +500 ns in wait itself, asleep\n");
	assert_contains(text, "wait  <== +500 ns here, +500 ns asleep\n");
}

#define TEST(name)	cmocka_unit_test_setup(name, schedule_reset)

int main(void)
{
	const struct CMUnitTest tests[] = {
		TEST(handlers_count_for_the_levels_below),
		TEST(a_wake_can_come_before_its_sleep),
		TEST(calls_on_the_way_off_the_cpu_are_running),
		TEST(parts_add_up_to_a_rounded_duration),
		TEST(only_a_gap_that_can_hide_a_switch_voids_the_split),
		TEST(a_missing_event_voids_the_split),
		TEST(table_splits_the_time_that_it_is_sorted_by),
		TEST(each_kind_of_time_can_be_the_weight),
		TEST(slowest_names_the_kind_of_the_extra_time),
	};

	return cmocka_run_group_tests_name("sched_times", tests, NULL, NULL);
}
