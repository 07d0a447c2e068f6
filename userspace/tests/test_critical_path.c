// SPDX-License-Identifier: GPL-2.0
/* The slowest requests and their critical paths, and the sums of a trace that has runs. */
#include "base/memory.h"
#include "calls/slowest_requests.h"
#include "tests/schedule.h"
#include "tests/test.h"

#define STEP(ns, func, step_what, ...) \
	ev_handoff(ns, func, (struct kft_handoff){ .what = KFT_HANDOFF_##step_what, __VA_ARGS__ })

#define DISK	.via = KFT_VIA_LINK, .flags = KFT_HANDOFF_DEVICE

/* Returns the path of the slowest request, and checks that its steps add up. */
static const char *slowest_path(void)
{
	struct slowest_requests found __cleanup(slowest_requests_free) = { .wanted = 1 };
	struct funcs funcs __cleanup(funcs_free) = { 0 };
	struct source *source = schedule_source();
	struct writer *out = output_begin();
	struct selection selection = { 0 };
	const struct slow_request *request;
	u64 sum = 0;

	slowest_requests_read(&found, &funcs, source, &selection);
	source_close(source);
	assert_int_equal(found.count, 1);
	request = found.slowest[0];
	for (size_t i = 0; i < request->path.count; i++) {
		const struct step *step = &request->path.steps[i];

		writer_printf(out, "%s %s %llu, ", step->func ? step->func->name : "?",
			      step_kind_name(step->kind)->word, step->ns);
		sum += step->ns;
	}
	assert_int_equal(sum, request->total_ns);
	writer_printf(out, "total %llu%s%s%s", sum, request->rearms ? " rearms" : "",
		      request->unfinished ? " unfinished" : "", request->path.spans_gap ? " gap" : "");
	schedule_reset(NULL);
	return output_end();
}

/* The root gives the disk a request at 120, and sleeps from 150. */
static void submit_and_sleep(void)
{
	ev_call(100, FN_ROOT, 0);
	ev_call(115, FN_SUBMIT, 1);
	STEP(120, FN_DONE, QUEUE, DISK, .id = 1, .depth = 2);
	ev_exit(130, 1);
	ev_call(140, FN_WAIT, 1);
	ev_call(145, FN_SCHEDULE, 2);
	ev_sched(150, KFT_SCHED_SLEEP, 8);
	at_task(0, 1, 2);
	STEP(700, FN_DONE, START, DISK, .id = 1);
	ev_call(701, FN_DONE, 0);
}

static void end_completion(void)
{
	ev_exit(719, 0);
	STEP(720, FN_DONE, END, DISK, .id = 1);
}

static void resume_and_return(u64 ns)
{
	at_task(8, 0, 0);
	ev_sched(ns, KFT_SCHED_RUN, 8);
	ev_exit(ns + 1, 2);
	ev_exit(ns + 2, 1);
	ev_exit(ns + 5, 0);
}

static void read_from_disk(u64 resume_ns)
{
	submit_and_sleep();
	ev_sched(710, KFT_SCHED_WAKE, 8);
	end_completion();
	resume_and_return(resume_ns);
}

static void own_completion_takes_the_place_of_the_sleep(void **state)
{
	read_from_disk(750);
	assert_string_equal(slowest_path(),
			    "root running 20, done device 580, done running 10, wait runnable 40, root running 5, total 655");
}

static void a_batch_wakes_just_after_the_run(void **state)
{
	submit_and_sleep();
	end_completion();
	ev_sched(735, KFT_SCHED_WAKE, 8);
	resume_and_return(750);
	assert_string_equal(slowest_path(),
			    "root running 20, done device 580, done running 20, done irq 15, wait runnable 15, root running 5, total 655");

	submit_and_sleep();
	end_completion();
	ev_sched(735, KFT_SCHED_WAKE, 8)->cpu = 2;
	resume_and_return(750);
	assert_contains(slowest_path(), "root running 50, wait sleeping 585, wait runnable 15,");

	submit_and_sleep();
	end_completion();
	ev_sched(2000150, KFT_SCHED_WAKE, 8);
	resume_and_return(2000160);
	assert_contains(slowest_path(), "root running 50, wait sleeping 2000000, wait runnable 10,");
}

static void queue_work(void)
{
	ev_call(100, FN_ROOT, 0);
	STEP(110, FN_WORK, QUEUE, .id = 1, .depth = 1);
}

static void run_work(u64 start_ns, u64 end_ns, u32 cpu)
{
	at_task(20, cpu, 0);
	STEP(start_ns, FN_WORK, START, .id = 1);
	ev_call(start_ns, FN_WORK, 0);
	ev_exit(end_ns, 0);
	STEP(end_ns, FN_WORK, END, .id = 1);
}

static void work_counts_after_its_root_has_returned(void **state)
{
	queue_work();
	STEP(112, FN_TICK, QUEUE, .via = KFT_VIA_TIMER, .id = 2, .depth = 1);
	ev_exit(120, 0);
	/* This call is longer than the first root's, but is all of its request. */
	ev_call(130, FN_ROOT, 0);
	ev_exit(190, 0);
	run_work(200, 230, 1);
	assert_string_equal(slowest_path(),
			    "root running 10, work queued 90, work running 30, total 130 unfinished");
}

static void a_worker_that_preempts_its_root_is_on_the_path(void **state)
{
	for (u32 cpu = 0; cpu < 2; cpu++) {
		queue_work();
		ev_sched(115, KFT_SCHED_PREEMPT, 8);
		run_work(120, 220, cpu);
		at_task(8, 0, 0);
		ev_sched(225, KFT_SCHED_RUN, 8);
		ev_exit(230, 0);
		assert_contains(slowest_path(), cpu ? "root running 15, root runnable 110, root" :
				"root running 10, work queued 10, work running 100, root runnable 5,");
	}
}

static void a_start_can_come_before_its_queue(void **state)
{
	ev_call(100, FN_ROOT, 0);
	at_task(20, 1, 0);
	STEP(109, FN_WORK, START, .id = 1);
	at_task(8, 0, 0);
	STEP(110, FN_WORK, QUEUE, .id = 1, .depth = 1);
	ev_exit(120, 0);
	at_task(20, 1, 0);
	STEP(150, FN_WORK, END, .id = 1);
	assert_string_equal(slowest_path(),
			    "root running 10, work queued 0, work running 40, total 50");
}

/* A work item and a timer queue each other, and the last of @rounds may leave one waiting. */
static void ping_pong(u64 rounds, bool goes_on)
{
	queue_work();
	ev_exit(120, 0);
	at_task(20, 1, 0);
	for (u64 id = 1; id <= rounds; id++) {
		u32 func = id % 2 ? FN_WORK : FN_TICK, other = id % 2 ? FN_TICK : FN_WORK;

		STEP(100 + 100 * id, func, START, .id = id, .via = id % 2 ? 0 : KFT_VIA_TIMER);
		if (id < rounds || goes_on)
			STEP(110 + 100 * id, other, QUEUE, .id = id + 1, .parent = id,
			     .via = id % 2 ? KFT_VIA_TIMER : 0);
		STEP(120 + 100 * id, func, END, .id = id);
	}
}

static void an_endless_chain_counts_once(void **state)
{
	const char *text;

	ping_pong(500, true);
	assert_string_equal(slowest_path(),
			    "root running 10, work queued 90, work running 10, tick queued 90, tick running 20, total 220 rearms");
	ping_pong(500, false);
	text = slowest_path();
	assert_string_equal(strstr(text, "total"), "total 50020");
	assert_true(strlen(text) < 30 * STEPS_IN_ORDER);
}

static void late_timeouts_and_rcu_callbacks_do_not_count(void **state)
{
	static const u8 vias[] = { KFT_VIA_TIMER, KFT_VIA_RCU, KFT_VIA_TIMER };

	/* The last timer is armed by the completion, as for a retry, and so is no timeout. */
	for (size_t i = 0; i < ARRAY_SIZE(vias); i++) {
		ev_call(100, FN_ROOT, 0);
		if (!i)
			STEP(105, FN_TICK, QUEUE, .via = vias[i], .id = 2, .depth = 1);
		STEP(110, FN_DONE, QUEUE, DISK, .id = 1, .depth = 1);
		ev_exit(120, 0);
		STEP(200, FN_DONE, START, DISK, .id = 1);
		if (i)
			STEP(205, FN_TICK, QUEUE, .via = vias[i], .id = 2, .parent = 1);
		STEP(210, FN_DONE, END, DISK, .id = 1);
		STEP(9000, FN_TICK, START, .via = vias[i], .id = 2);
		STEP(9100, FN_TICK, END, .via = vias[i], .id = 2);
		assert_string_equal(strstr(slowest_path(), "total"),
				    i < 2 ? "total 110" : "total 9000");
	}
}

/* The root kicks a queue and gives the disk a request, which is complete at 200. */
static void kick_and_submit(void)
{
	queue_work();
	STEP(112, FN_DONE, QUEUE, DISK, .id = 2, .depth = 1);
	ev_exit(120, 0);
	at_task(0, 1, 2);
	STEP(190, FN_DONE, START, DISK, .id = 2);
	STEP(200, FN_DONE, END, DISK, .id = 2);
}

static void work_that_the_device_overtook_does_not_count(void **state)
{
	kick_and_submit();
	run_work(900, 950, 1);
	assert_string_equal(slowest_path(),
			    "root running 12, done device 78, done running 10, total 100");
}

static void folded_steps_name_only_what_they_share(void **state)
{
	struct critical_path path __cleanup(critical_path_free) = { 0 };
	struct step step = { .has_waker = true, .context.tid = 8, .waker.tid = 9 };

	for (int i = 0; i <= STEPS_IN_ORDER; i++)
		critical_path_add(&path, &step, TIME_SLEEPING, 1);
	assert_true(path.steps[STEPS_IN_ORDER - 1].has_waker);
	step.waker.tid = 10;
	critical_path_add(&path, &step, TIME_SLEEPING, 1);
	assert_false(path.steps[STEPS_IN_ORDER - 1].has_waker);
	assert_false(path.steps[STEPS_IN_ORDER - 1].is_spread);
	step.context.tid = 11;
	critical_path_add(&path, &step, TIME_SLEEPING, 1);
	assert_true(path.steps[STEPS_IN_ORDER - 1].is_spread);
}

static void lost_events_leave_time_unknown(void **state)
{
	queue_work();
	ev_exit(120, 0);
	at_task(20, 1, 0);
	STEP(200, FN_WORK, START, .id = 1);
	ev_gap(200, 240, KFT_LOST_NESTED);
	STEP(250, FN_WORK, END, .id = 1);
	assert_string_equal(slowest_path(),
			    "root running 10, work queued 90, work unknown 50, total 150 gap");
}

static const char *printed(bool json)
{
	struct paths paths __cleanup(paths_free) = { 0 };
	struct profile_options options = { .json = json };
	struct source *again = schedule_source();

	schedule_add_up(&paths, &options);
	assert_false(view_slowest_requests(&paths, again, NULL, 1, &options, output_begin()));
	source_close(again);
	return output_end();
}

static void a_lost_start_blames_no_task(void **state)
{
	queue_work();
	ev_exit(120, 0);
	at_task(20, 1, 0);
	ev_gap(190, 210, KFT_LOST_FULL);
	STEP(220, FN_DONE, QUEUE, .id = 2, .parent = 1);
	STEP(300, FN_DONE, START, .id = 2);
	STEP(400, FN_DONE, END, .id = 2);
	assert_contains(printed(false), "elsewhere");
	assert_null(strstr(printed(true), "<idle>"));
}

/* The task has moved to a CPU whose ring was full, has ended its run there, and has come back. */
static void a_run_that_ended_elsewhere_takes_no_later_call(void **state)
{
	queue_work();
	ev_exit(120, 0);
	at_task(20, 0, 0);
	STEP(200, FN_WORK, START, .id = 1);
	ev_call(210, FN_WORK, 0);
	at_task(20, 1, 0);
	ev_gap(220, 240, KFT_LOST_FULL);
	at_task(20, 0, 0);
	ev_call(1000, FN_ROOT, 0);
	ev_exit(9000, 0);
	assert_contains(slowest_path(), "total 8000");
}

static void joined_work_is_mentioned(void **state)
{
	queue_work();
	ev_exit(120, 0);
	ev_call(130, FN_ROOT, 0);
	STEP(140, FN_WORK, JOIN, .id = 1, .depth = 1);
	run_work(150, 160, 1);
	at_task(8, 0, 0);
	ev_exit(900, 0);
	assert_contains(printed(false), "# left out: pending work of others that it joined (1)\n");
}

static void the_largest_part_is_named(void **state)
{
	read_from_disk(750);
	assert_string_equal(printed(false),
			    "# root: request 1, slowest 1 of 1\n"
			    "# 655 ns from end to end, by t-8 at 0.000000000s\n"
			    "# root = 0x0 returned after 655 ns\n"
			    "# most of the time, 88.5%, was spent in the device (disk)\n"
			    "#     TIME  SHARE       MEAN  PART\n"
			    "     35 ns   5.3%      35 ns  running\n"
			    "     40 ns   6.1%      40 ns  waiting for a CPU\n"
			    "    580 ns  88.5%     580 ns  in the device\n"
			    "    655 ns            655 ns  in all; the mean is of 1 request\n"
			    "#     TIME  SHARE  CRITICAL PATH\n"
			    "     20 ns   3.1%  running            root, in t-8\n"
			    "    580 ns  88.5%  in the device      disk: submit => done\n"
			    "     10 ns   1.5%  running            done, in an interrupt on CPU 1\n"
			    "     40 ns   6.1%  waiting for a CPU  wait, in t-8\n"
			    "      5 ns   0.8%  running            root, in t-8\n");
	assert_contains(printed(true), "\"largest\":\"device\",\"time\":{\"running_ns\":35,");
	assert_contains(printed(true), "\"via\":\"link\",\"link\":\"disk\",\"queued_in\":\"submit\"");
	schedule_reset(NULL);
	read_from_disk(9000);
	assert_contains(printed(false), "93.1%, was spent waiting for a CPU (in wait)\n");
	schedule_reset(NULL);
	ping_pong(5, false);
	assert_contains(printed(false), "86.5%, was spent queued (mostly workqueue)\n");
}

/* Request 2 runs the work of request 1 inside its own call. */
static void a_run_is_summed_where_it_ran(void **state)
{
	static const char *const wanted[] = {
		"root 20\nwait 70\nwait;work 30\n", "root 20\nwait;work 30\n", "wait 70\n",
	};

	queue_work();
	ev_exit(120, 0);
	at_task(20, 1, 0);
	ev_call(200, FN_WAIT, 0);
	STEP(210, FN_WORK, START, .id = 1, .depth = 1);
	ev_call(210, FN_WORK, 1);
	ev_exit(240, 1);
	STEP(240, FN_WORK, END, .id = 1, .depth = 1);
	ev_exit(300, 0);
	for (u64 number = 0; number < ARRAY_SIZE(wanted); number++) {
		struct paths paths __cleanup(paths_free) = { 0 };
		struct number_range range = { number, number };
		struct profile_options options = {
			.selection = { .narrowed = number, .requests = { &range, !!number } },
		};
		const char *text;

		schedule_add_up(&paths, &options);
		view_folded(&paths, true, output_begin());
		text = output_end();
		assert_int_equal(strcspn(text, "["), strlen(wanted[number]));
		assert_memory_equal(text, wanted[number], strlen(wanted[number]));
	}
	assert_string_equal(slowest_path(),
			    "root running 10, work queued 100, work running 30, total 140");
}

static u32 random_below(u32 limit)
{
	static u32 seed = 1;

	seed = seed * 1103515245 + 12345;
	return (seed >> 16) % limit;
}

static void add_random_event(u64 ns)
{
	struct kft_handoff step = { .what = (u8)random_below(5) };

	at_task(7 + random_below(2), !random_below(8), random_below(6) ? 0 : random_below(3));
	switch (random_below(8)) {
	case 0:
		ev_call(ns, FN_WAIT, (u16)random_below(2));
		break;
	case 1:
		ev_irq(ns, KFT_SCHED_IRQ_ENTER + random_below(2), (u8)random_below(3));
		break;
	case 2 ... 4:
		step.via = random_below(2) ? KFT_VIA_LINK : KFT_VIA_TIMER;
		step.id = random_below(4);
		step.parent = random_below(4);
		step.depth = 1 + random_below(2);
		ev_handoff(ns, 0x10 * random_below(3), step)->duration_ns = random_below(30);
		break;
	default:
		ev_sched(ns, random_below(4), 7 + random_below(2));
	}
}

/* slowest_path() checks the sum, and the sanitizers check the rest. */
static void any_order_of_events_adds_up(void **state)
{
	for (int round = 0; round < 3000; round++) {
		struct kft_event *entry, *exit;
		u64 ns = 100;

		at_task(5, 0, 0);
		ev_call(ns, FN_ROOT, 0);
		ev_exit(ns, 0);
		at_task(8, 0, 0);
		entry = ev_call(ns, FN_ROOT, 0);
		for (int i = 0; i < 80; i++) {
			add_random_event(ns += random_below(10));
			if (i != 40)
				continue;
			at_task(8, 0, 0);
			exit = ev_exit(ns, 0);
			exit->duration_ns = ns - entry->ns + random_below(3);
		}
		slowest_path();
	}
}

#define TEST(name)	cmocka_unit_test_setup(name, schedule_reset)

int main(void)
{
	const struct CMUnitTest tests[] = {
		TEST(own_completion_takes_the_place_of_the_sleep),
		TEST(a_batch_wakes_just_after_the_run),
		TEST(work_counts_after_its_root_has_returned),
		TEST(a_worker_that_preempts_its_root_is_on_the_path),
		TEST(a_start_can_come_before_its_queue),
		TEST(an_endless_chain_counts_once),
		TEST(late_timeouts_and_rcu_callbacks_do_not_count),
		TEST(work_that_the_device_overtook_does_not_count),
		TEST(folded_steps_name_only_what_they_share),
		TEST(lost_events_leave_time_unknown),
		TEST(a_lost_start_blames_no_task),
		TEST(a_run_that_ended_elsewhere_takes_no_later_call),
		TEST(joined_work_is_mentioned),
		TEST(the_largest_part_is_named),
		TEST(a_run_is_summed_where_it_ran),
		TEST(any_order_of_events_adds_up),
	};

	return cmocka_run_group_tests_name("critical_path", tests, NULL, NULL);
}
