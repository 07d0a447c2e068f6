// SPDX-License-Identifier: GPL-2.0
/* What a profile makes of open calls, and its rows for each value of --by. */
#include "commands/profile_by.h"
#include "commands/select.h"
#include "tests/blocks.h"
#include "tests/test.h"
#include "views/profile.h"

enum { A = 0x00, B = 0x10, C = 0x20, DO_EXIT = 0x30 };

static const char names[] =
	"image 0 vmlinux 0 0 0 -\n"
	"ffffffff81000000 10 t a\n"
	"ffffffff81000010 10 t b\n"
	"ffffffff81000020 10 t c\n"
	"ffffffff81000030 10 t do_exit\n";

static union block block;
static struct paths paths, before;
static struct grouping grouping;
static struct profile_options options;
static struct bytes text;
static struct writer *out;
static u64 end_ns;

static int set_up(void **state)
{
	options = (struct profile_options){ .order = PROFILE_TOTAL };
	grouping = (struct grouping){ 0 };
	end_ns = 10000;
	block_begin(&block, 0, 0);
	out = writer_open_bytes(&text);
	return 0;
}

static int tear_down(void **state)
{
	writer_close(out);
	bytes_free(&text);
	paths_free(&paths);
	paths_free(&before);
	grouping_free(&grouping);
	selection_free(&options.selection);
	return 0;
}

static void enter(u32 ticks, u32 func, u16 depth, u64 arg)
{
	block_call(&block, ticks, func, depth, KFT_CALL_RETURNS, arg);
}

static void leaf(u32 from, u32 to, u32 func, u16 depth, u64 arg, u64 retval)
{
	enter(from, func, depth, arg);
	block_exit(&block, to, func, depth, from, retval);
}

static void by(const char *argument)
{
	assert_int_equal(grouping_parse(&grouping, argument, NULL, &options.selection), 0);
}

static void choose(int option, const char *value)
{
	assert_int_equal(select_option(&options.selection, option, value), 0);
}

static void add_up(struct paths *into)
{
	struct source *source = blocks_source(&block, 1, names);

	source->info.graph = true;
	metadata_add_number(&source->trailer, "end_ns", end_ns);
	paths_free(into);
	*into = (struct paths){ .shallow = true, .grouping = grouping.count ? &grouping : NULL };
	grouping.describe = options.json ? describe_group_json : describe_group_text;
	assert_int_equal(grouping_check(&grouping, source), 0);
	paths_read(into, source, &options.selection);
	assert_int_equal(grouping_finish(&grouping), 0);
	source_close(source);
}

/* What was written since the last call. */
static const char *printed(void)
{
	put_char(out, '\0');
	writer_flush(out);
	text.size = 0;
	return (const char *)text.data;
}

static const char *table(void)
{
	add_up(&paths);
	view_profile(&paths, &options, out);
	return printed();
}

static const char *json_table(void)
{
	options.json = true;
	return table();
}

static void open_calls_count_until_recording_stops(void **state)
{
	leaf(0, 100, A, 0, 0, 0);
	enter(1000, A, 0, 0);
	leaf(1100, 1200, C, 1, 0, 0);
	enter(2000, B, 1, 0);
	options.path = "x.kft";
	assert_string_equal(table(),
			    "# 4 calls of 3 functions, 9.00 us in 2 still open and 200 ns in those that returned\n"
			    "# open longest: a, for 9.00 us, by cat-8 at 0.000001000s, now in b\n"
			    "# to see the open calls: kftrace report --open -i x.kft\n"
			    "#   CALLS      TOTAL       SELF  SELF%       MEAN        P50        P99        MAX       OPEN  FUNCTION\n"
			    "        2     200 ns     100 ns  50.0%     100 ns     100 ns     100 ns     100 ns    9.00 us  a  (1 returned)\n"
			    "        1     100 ns     100 ns  50.0%     100 ns     100 ns     100 ns     100 ns          -  c\n"
			    "        1          -          -      -          -          -          -          -    8.00 us  b\n");
	options.order = PROFILE_OPEN;
	assert_contains(json_table(), "\"max_ns\":100,\"open_ns\":9000,\"open\":1}\n{\"func\":\"b\"");
	assert_contains((char *)text.data, "\"max_ns\":100,\"open_ns\":0,\"open\":0}\n");
}

static void open_calls_of_tasks_add_up_but_recursion_counts_once(void **state)
{
	enter(1000, A, 0, 0);
	enter(2000, B, 1, 0);
	enter(3000, A, 2, 0);
	block_task(&block, 9, 9, "dd\033");
	enter(4000, A, 0, 0);
	assert_contains(table(), "# 4 calls of 2 functions, 15.00 us in 4 still open\n");
	assert_contains((char *)text.data, "#   CALLS       OPEN  FUNCTION\n"
					   "        3   15.00 us  a  (3 open)\n"
					   "        1    8.00 us  b\n");
	choose('P', "9");
	assert_contains(table(), "# open longest: a, for 6.00 us, by dd\\x1b-9 at");
}

static void open_calls_are_selected_by_their_entry_and_age(void **state)
{
	enter(0, A, 0, 0);
	enter(2000, B, 1, 0);
	enter(9000, C, 2, 0);
	choose(SELECT_FROM, "1us");
	assert_contains(table(), "# 2 calls of 2 functions, 8.00 us in 2 still open\n");
	choose(SELECT_SLOWER, "5us");
	assert_contains(table(), "# 1 call of 1 function, 8.00 us in 1 still open\n");
	choose(SELECT_TO, "3us");
	assert_contains(table(), "# 1 call of 1 function, 8.00 us in 1 still open\n");
}

static void assert_open(u64 calls)
{
	add_up(&paths);
	assert_int_equal(paths.open.calls, calls);
}

static void an_unhooked_return_is_not_open(void **state)
{
	block_call(&block, 10, A, 0, KFT_CALL_INFERRED, 0);
	assert_null(strstr(json_table(), "open"));
}

static void an_exiting_task_is_open_only_beneath_do_exit(void **state)
{
	enter(0, A, 0, 0);
	enter(10, DO_EXIT, 1, 0);
	assert_open(0);
	enter(20, B, 2, 0);
	assert_open(3);
	block_exit(&block, 30, B, 2, 20, 0);
	assert_open(0);
}

static void a_gap_may_hide_a_return(void **state)
{
	enter(0, A, 0, 0);
	RECORD(&block, KFT_REC_LOST, 1 << KFT_LOST_FULL, WIDE(5));
	block_task(&block, 9, 9, "dd");
	leaf(100, 200, B, 0, 0, 0);
	assert_open(0);
	enter(300, B, 0, 0);
	assert_open(1);
}

static void a_pause_may_hide_a_return(void **state)
{
	enter(0, A, 0, 0);
	RECORD(&block, KFT_REC_CLOCK, 2, STAMP(50, 0), WIDE(50));
	block_task(&block, 9, 9, "dd");
	leaf(100, 200, B, 0, 0, 0);
	assert_open(0);
}

static void a_difference_has_the_open_time(void **state)
{
	leaf(0, 100, A, 0, 0, 0);
	add_up(&before);
	block_begin(&block, 0, 0);
	enter(0, A, 0, 0);
	add_up(&paths);
	options.order = PROFILE_OPEN;
	view_diff(&before, &paths, &options, out);
	assert_contains(printed(), "        1         1       0 ns   10.00 us   +10.00 us           a\n");
}

static void add_three_values(void)
{
	enter(0, A, 0, 0);
	leaf(10, 20, B, 1, 0x100, 3);
	leaf(30, 70, B, 1, 2, 7);
	leaf(80, 100, B, 1, 0x100, 7);
	block_exit(&block, 140, A, 0, 0, 0);
	block_task(&block, 9, 9, "dd");
	leaf(200, 260, B, 0, 1, 7);
}

static void each_value_has_a_row(void **state)
{
	add_three_values();
	by("b:arg1");
	assert_string_equal(table(),
			    "# 5 calls of 2 functions, 200 ns in all\n"
			    "#   CALLS      TOTAL       SELF  SELF%       MEAN        P50        P99        MAX  FUNCTION\n"
			    "        1      60 ns      60 ns  30.0%      60 ns      60 ns      60 ns      60 ns  b  arg1=0x1\n"
			    "        1      40 ns      40 ns  20.0%      40 ns      40 ns      40 ns      40 ns  b  arg1=0x2\n"
			    "        2      30 ns      30 ns  15.0%      15 ns      10 ns      20 ns      20 ns  b  arg1=0x100\n");
	options.order = PROFILE_CALLS;
	assert_contains(table(), "b  arg1=0x100\n        1      60 ns");
	options.order = PROFILE_NAME;
	assert_contains(table(), "b  arg1=0x2\n        2 ");
	assert_contains(json_table(), "\"label\":\"b\",\"by\":\"arg1\",\"value\":\"0x100\",\"calls\":2,");
}

static void a_table_that_by_leaves_empty_says_why(void **state)
{
	leaf(0, 10, A, 0, 1, 0);
	leaf(20, 30, B, 0, 1, 0);
	choose('l', "b");
	by("a:arg1");
	messages_begin();
	assert_string_equal(json_table(), "");
	assert_contains(messages_end(), "--by names no function whose calls are selected");
}

static void a_bare_task_divides_every_function(void **state)
{
	add_three_values();
	by("task");
	assert_contains(table(), "140 ns  a  task=cat-8\n        3      70 ns");
	assert_contains((char *)text.data, "60 ns  b  task=dd-9\n");
}

static void several_values_make_one_row(void **state)
{
	add_three_values();
	by("b:$retval");
	by("comm");
	assert_contains(table(), "2      60 ns      60 ns  30.0%      30 ns      20 ns      40 ns      40 ns  b  $retval=0x7, comm=cat\n");
	assert_null(strstr((char *)text.data, "  a  comm"));
	assert_contains(json_table(), "\"value\":[{\"by\":\"$retval\",\"value\":\"0x7\"},{\"by\":\"comm\",\"value\":\"dd\"}],\"calls\":1,");
}

static void calls_without_a_value_have_a_row(void **state)
{
	leaf(0, 10, A, 0, 0, 0);
	enter(1000, A, 0, 0);
	by("a:$retval");
	assert_contains(table(), "-    9.00 us  a  $retval=<no return>\n");
	assert_contains(json_table(), "\"value\":null,\"missing\":\"no return\",\"calls\":1,\"returned\":0,");
	view_histogram(&paths, "a", &options, out);
	assert_contains(printed(), "\"open_ns\":9000,\"open\":1,\"buckets\":[]}\n");
}

/* The results are 1, 2, 1 and 2 from the outside in, and the second call also makes a 3. */
static void recursion_counts_once_in_each_row(void **state)
{
	for (u16 depth = 0; depth < 4; depth++)
		enter(10 * depth, A, depth, 0);
	block_exit(&block, 40, A, 3, 30, 2);
	block_exit(&block, 50, A, 2, 20, 1);
	leaf(60, 65, A, 2, 0, 3);
	block_exit(&block, 80, A, 1, 10, 2);
	block_exit(&block, 100, A, 0, 0, 1);
	by("a:$retval");
	assert_contains(json_table(), "\"0x1\",\"calls\":2,\"returned\":2,\"total_ns\":100,\"self_ns\":50,");
	assert_contains((char *)text.data, "\"0x2\",\"calls\":2,\"returned\":2,\"total_ns\":70,\"self_ns\":45,");
	assert_contains((char *)text.data, "\"0x3\",\"calls\":1,\"returned\":1,\"total_ns\":5,\"self_ns\":5,");
}

static void an_outer_call_that_does_not_count_hides_nothing(void **state)
{
	enter(0, A, 0, 1);
	leaf(10, 60, A, 1, 1, 0);
	end_ns = 0;
	enter(70, DO_EXIT, 1, 0);
	choose(SELECT_SLOWER, "20ns");
	by("a:arg1");
	assert_contains(json_table(), "\"calls\":1,\"returned\":1,\"total_ns\":50,");
}

static void each_value_has_a_histogram(void **state)
{
	add_three_values();
	assert_int_equal(grouping_parse(&grouping, "$retval", "b", &options.selection), 0);
	add_up(&paths);
	assert_int_equal(view_histogram(&paths, "b", &options, out), 0);
	assert_string_equal(printed(),
			    "# b  $retval=0x3: 1 call\n"
			    "# min 10 ns, mean 10 ns, p50 10 ns, p99 10 ns, max 10 ns\n"
			    "#     FROM      BELOW     CALLS  SHARE\n"
			    "      8 ns      16 ns         1 100.0%  |########################################\n"
			    "\n"
			    "# b  $retval=0x7: 3 calls\n"
			    "# min 20 ns, mean 40 ns, p50 40 ns, p99 60 ns, max 60 ns\n"
			    "#     FROM      BELOW     CALLS  SHARE\n"
			    "     16 ns      32 ns         1  33.3%  |####################\n"
			    "     32 ns      64 ns         2  66.7%  |########################################\n");
	messages_begin();
	assert_int_equal(view_histogram(&paths, "a", &options, out), -1);
	assert_contains(messages_end(), "name different functions");
}

static void a_difference_pairs_equal_values(void **state)
{
	by("b:arg1");
	add_three_values();
	add_up(&before);
	block_begin(&block, 0, 0);
	leaf(0, 45, B, 0, 2, 0);
	leaf(50, 57, B, 0, 3, 0);
	add_up(&paths);
	view_diff(&before, &paths, &options, out);
	assert_contains(printed(),
			"        1         0      60 ns          -      -60 ns     gone      -60 ns  b  arg1=0x1\n"
			"        2         0      30 ns          -      -30 ns     gone      -30 ns  b  arg1=0x100\n"
			"        0         1          -       7 ns       +7 ns      new       +7 ns  b  arg1=0x3\n"
			"        1         1      40 ns      45 ns       +5 ns   +12.5%       +5 ns  b  arg1=0x2\n");
}

static void flat_entries_are_counted_by_value(void **state)
{
	for (u32 i = 0; i < 5; i++)
		RECORD(&block, KFT_REC_ENTRY, 0, STAMP(i, 0), B, (i < 2 ? A : C) + 5);
	by("caller");
	assert_contains(table(), "#   CALLS  FUNCTION\n        3  b  caller=c\n        2  b  caller=a\n");
}

static void assert_refused(const char *argument, const char *why)
{
	messages_begin();
	assert_int_equal(grouping_parse(&grouping, argument, NULL, &options.selection), -1);
	assert_contains(messages_end(), why);
}

static void one_pattern_of_l_names_the_function(void **state)
{
	add_three_values();
	assert_refused("arg1", "expected FUNCTION:EXPRESSION");
	choose('l', "b");
	assert_refused("", "expected FUNCTION:EXPRESSION");
	by("arg1");
	assert_contains(table(), "b  arg1=0x100\n");
	choose('l', "a");
	assert_refused("arg1", "expected FUNCTION:EXPRESSION");
	while (grouping.count < GROUP_BY_MAX)
		by("cpu");
	assert_refused("cpu", "at most 8 times");
}

#define TEST(name)	cmocka_unit_test_setup_teardown(name, set_up, tear_down)

int main(void)
{
	const struct CMUnitTest tests[] = {
		TEST(open_calls_count_until_recording_stops),
		TEST(open_calls_of_tasks_add_up_but_recursion_counts_once),
		TEST(open_calls_are_selected_by_their_entry_and_age),
		TEST(an_unhooked_return_is_not_open),
		TEST(an_exiting_task_is_open_only_beneath_do_exit),
		TEST(a_gap_may_hide_a_return),
		TEST(a_pause_may_hide_a_return),
		TEST(a_difference_has_the_open_time),
		TEST(each_value_has_a_row),
		TEST(a_table_that_by_leaves_empty_says_why),
		TEST(a_bare_task_divides_every_function),
		TEST(several_values_make_one_row),
		TEST(calls_without_a_value_have_a_row),
		TEST(recursion_counts_once_in_each_row),
		TEST(an_outer_call_that_does_not_count_hides_nothing),
		TEST(each_value_has_a_histogram),
		TEST(a_difference_pairs_equal_values),
		TEST(flat_entries_are_counted_by_value),
		TEST(one_pattern_of_l_names_the_function),
	};

	return cmocka_run_group_tests_name("profile_rows", tests, NULL, NULL);
}
