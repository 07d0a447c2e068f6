// SPDX-License-Identifier: GPL-2.0
/* The single calls of the web page: which are chosen, and which lines stay in a small room. */
#include "tests/schedule.h"
#include "tests/test.h"
#include "views/kept_lines.h"

#define STEP(ns, func, step_what, ...) \
	ev_handoff(ns, func, (struct kft_handoff){ .what = KFT_HANDOFF_##step_what, __VA_ARGS__ })

#define SMALL_ROOM	8000

static struct conventions conventions;
static struct profile_options options;
static struct examples examples;
static struct kept_lines lines;
static struct paths paths;
static u64 now;

static struct source *open_schedule(const char *path)
{
	return schedule_source();
}

/* Reads the trace, and checks that the lines fit the @room, as they are written too. */
static void keep(size_t room)
{
	static const char *file = "trace.kft";
	struct json json = { .out = output_begin() };

	examples = (struct examples){
		.paths = &paths, .files = { &file, 1 }, .selection = &options.selection,
		.conventions = &conventions, .open = open_schedule,
	};
	schedule_add_up(&paths, &options);
	kept_lines_init(&lines, room);
	assert_int_equal(examples_choose(&examples), 0);
	assert_int_equal(kept_lines_read(&lines, &examples), 0);
	kept_lines_write(&lines, &json, NULL);
	assert_in_range(strlen(output_end()), 2, room + 2);
}

static int forget(void **state)
{
	kept_lines_free(&lines);
	examples_free(&examples);
	paths_free(&paths);
	now = 0;
	return schedule_reset(state);
}

static void leaf(u32 func, u16 depth, u64 ns, int result)
{
	ev_call(++now, func, depth);
	now += ns;
	ev_exit(now, depth)->retval = (u32)result;
}

/* Returns the groups of the function that was called first, each as "ERROR/BAR*CALLS: ID...". */
static const char *groups(void)
{
	const struct func_examples *of_func = map_get(&examples.funcs.by_key, 0);
	struct writer *out = output_begin();

	for (size_t i = 0; i < of_func->count; i++) {
		const struct example_group *group = of_func->groups[i];

		writer_printf(out, "%s/%u*%llu:", group->error ?: "", group->octave, group->calls);
		for (size_t j = 0; j < group->count; j++)
			writer_printf(out, " %llu", group->all[j].id);
		put_char(out, '\n');
	}
	return output_end();
}

static const struct kept_line *line_of_call(u64 id)
{
	const struct kept_line *line = TAILQ_FIRST(&lines.all);

	while (line && (!line->func || line->id != id))
		line = TAILQ_NEXT(line, node);
	return line;
}

static void each_bar_and_error_keeps_its_slowest(void **state)
{
	static const u64 times[] = { 17, 30, 20, 30, 16, 31, 20, 100 };

	for (size_t i = 0; i < ARRAY_SIZE(times); i++)
		leaf(FN_ROOT, 0, times[i], i == 4 ? -ENOMEM : i == 1 || i == 7 ? -EIO : 0);
	keep(KEPT_LINES_ROOM);
	assert_string_equal(groups(), "/6*1: 8\n"
				      "/4*7: 6 2 4 3 7\n"
				      "-EIO (guessed)/6*1: 8\n"
				      "-EIO (guessed)/4*1: 2\n"
				      "-ENOMEM (guessed)/4*1: 5\n");
	assert_null(line_of_call(1));
	assert_int_equal(line_of_call(5)->flags, LINE_FAILED);
}

static void further_errors_share_a_group(void **state)
{
	for (int error = 1; error <= EXAMPLE_ERRORS_MAX + 3; error++)
		leaf(FN_ROOT, 0, 10, -error);
	keep(KEPT_LINES_ROOM);
	assert_contains(groups(), "\nother errors/3*3: 17 18 19\n");
}

/* Neither the heavy call nor the cause is an example itself, since their bars have slower ones. */
static void a_large_tree_keeps_its_start_its_time_and_its_cause(void **state)
{
	const u64 heavy = 702, cause = 1002;
	const struct kept_line *line;

	ev_call(++now, FN_ROOT, 0);
	for (int i = 0; i < 1000; i++)
		leaf(FN_WAIT, 1, i == 700 ? 16400 : 9, i % 2 ? -EAGAIN : 0);
	leaf(FN_WAIT, 1, 8, -EAGAIN);
	ev_exit(++now, 0)->retval = (u32)-EAGAIN;
	for (int i = 0; i < EXAMPLES_IN_GROUP; i++)
		leaf(FN_WAIT, 0, 20000, 0);
	keep(SMALL_ROOM);

	line = line_of_call(1);
	assert_int_equal(line->children, 1001);
	assert_int_equal(line->children_ns, 999 * 9 + 16400 + 8);
	assert_in_range(line->holders, 10, 100);
	for (u64 id = 2; id < 6; id++)
		assert_ptr_equal(line_of_call(id)->parent, line);
	assert_ptr_equal(line_of_call(heavy)->parent, line);
	assert_ptr_equal(line_of_call(cause)->parent, line);
	assert_null(line_of_call(cause - 1));
}

static void an_example_keeps_its_callers(void **state)
{
	for (int i = 0; i < EXAMPLES_IN_GROUP + 1; i++) {
		ev_call(++now, FN_ROOT, 0);
		leaf(FN_TICK, 1, 30 - (u64)i, 0);
		if (i == EXAMPLES_IN_GROUP)
			leaf(FN_WAIT, 1, 1, 0);
		now += 900 - 10 * (u64)i;
		ev_exit(now, 0);
	}
	keep(KEPT_LINES_ROOM);
	assert_null(map_get(&examples.by_id, 11));
	assert_null(line_of_call(12));
	assert_ptr_equal(line_of_call(13)->parent, line_of_call(11));
	assert_int_equal(line_of_call(11)->children, 2);
}

static void a_run_is_in_the_trees_of_its_queuer_and_its_host(void **state)
{
	const struct kept_line *run, *in_host;

	ev_call(10, FN_ROOT, 0);
	STEP(11, FN_WORK, QUEUE, .id = 1, .depth = 1);
	ev_exit(20, 0);
	at_task(9, 1, 0);
	ev_call(30, FN_TICK, 0);
	STEP(31, FN_WORK, START, .id = 1, .depth = 1)->duration_ns = 20;
	ev_call(32, FN_WORK, 1);
	ev_exit(40, 1);
	STEP(41, FN_WORK, END, .id = 1, .depth = 1);
	ev_exit(50, 0);
	keep(KEPT_LINES_ROOM);

	run = line_of_call(3)->parent;
	in_host = TAILQ_NEXT(line_of_call(2), node);
	assert_contains(run->text, " work: queued for 20 ns, run by t-9");
	assert_ptr_equal(run->parent, line_of_call(1));
	assert_ptr_equal(in_host->parent, line_of_call(2));
	assert_ptr_equal(in_host->shows, run);
	assert_int_equal(line_of_call(1)->children_ns, 0);
	assert_int_equal(line_of_call(2)->children_ns, 8);
}

static void any_order_of_events_fits(void **state)
{
	srandom(1);
	for (int round = 0; round < 300; round++) {
		for (int i = 0; i < 200; i++) {
			u16 depth = (u16)(random() % 3);
			u32 func = 0x10 * (u32)(random() % 4);

			at_task(8 + random() % 2, 0, 0);
			if (random() % 3 == 0)
				ev_call(++now, func, depth);
			else if (random() % 2)
				leaf(func, depth, (u64)random() % 50, random() % 3 ? 0 : -EIO);
			else if (random() % 20)
				ev_handoff(++now, func, (struct kft_handoff){
					.what = random() % (KFT_HANDOFF_CANCEL + 1), .depth = depth,
					.id = (u64)random() % 4, .parent = (u64)random() % 4,
				});
			else
				ev_gap(now + 1, now + 1, KFT_LOST_FULL);
		}
		keep((size_t)round * 60);
		forget(state);
	}
}

static struct source *open_nothing(const char *path)
{
	return NULL;
}

static void a_recording_that_is_gone_is_an_error(void **state)
{
	keep(SMALL_ROOM);
	examples.open = open_nothing;
	messages_begin();
	assert_int_equal(examples_choose(&examples), -1);
	assert_contains(messages_end(), "trace.kft can no longer be read");
}

#define TEST(name)	cmocka_unit_test_setup_teardown(name, schedule_reset, forget)

int main(void)
{
	const struct CMUnitTest tests[] = {
		TEST(each_bar_and_error_keeps_its_slowest),
		TEST(further_errors_share_a_group),
		TEST(a_large_tree_keeps_its_start_its_time_and_its_cause),
		TEST(an_example_keeps_its_callers),
		TEST(a_run_is_in_the_trees_of_its_queuer_and_its_host),
		TEST(any_order_of_events_fits),
		TEST(a_recording_that_is_gone_is_an_error),
	};

	return cmocka_run_group_tests_name("examples", tests, NULL, NULL);
}
