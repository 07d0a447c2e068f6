// SPDX-License-Identifier: GPL-2.0
/* The table, the histogram, the difference and the slowest calls. */
#include "commands/select.h"
#include "tests/blocks.h"
#include "tests/test.h"
#include "views/profile.h"

enum { A = 0x00, B = 0x10, C = 0x20, C_TWIN = 0x30, D_PART = 0x50, D_ISRA = 0x60 };

static const char names[] =
	"image 0 vmlinux 0 0 0 -\n"
	"ffffffff81000000 10 t a\n"
	"ffffffff81000010 10 t b\n"
	"ffffffff81000020 10 t c\n"
	"ffffffff81000030 20 t c\n"
	"ffffffff81000050 10 t d.part.0\n"
	"ffffffff81000060 10 t d.isra.0\n";

static union block block;
static struct paths paths, before;
static struct profile_options options;
static struct writer *out;
static char *text;

static int set_up(void **state)
{
	options = (struct profile_options){ .order = PROFILE_TOTAL };
	block_begin(&block, 0, 0);
	out = writer_open(scratch_open());
	return 0;
}

/* What was written since the last call. */
static const char *printed(void)
{
	writer_flush(out);
	free(text);
	text = scratch_close(out->fd);
	out->fd = scratch_open();
	return text;
}

static int tear_down(void **state)
{
	free(scratch_close(out->fd));
	writer_close(out);
	paths_free(&paths);
	paths_free(&before);
	selection_free(&options.selection);
	return 0;
}

static void enter(u32 ticks, u32 func, u16 depth)
{
	block_call(&block, ticks, func, depth, KFT_CALL_RETURNS, ticks);
}

static void leaf(u32 from, u32 to, u32 func, u16 depth)
{
	enter(from, func, depth);
	block_exit(&block, to, func, depth, from, 0);
}

static void add_up(struct paths *into)
{
	struct source *source = blocks_source(&block, 1, names);

	paths_free(into);
	paths_read(into, source, &options.selection);
	source_close(source);
}

static const char *slowest(const char *name, size_t count)
{
	struct source *again = blocks_source(&block, 1, names);

	add_up(&paths);
	view_slowest(&paths, again, profile_timed_func(&paths, name), count, &options, out);
	source_close(again);
	return printed();
}

static void times_round_a_half_up(void **state)
{
	char number[NUMBER_MAX];

	assert_string_equal(duration_text(143125, number), "143.13 us");
	assert_string_equal(duration_text(143124, number), "143.12 us");
	assert_string_equal(duration_text(999, number), "999 ns");
	assert_string_equal(duration_text(999995, number), "1.00 ms");
	assert_string_equal(duration_text(1005000, number), "1.01 ms");
	assert_string_equal(share_text(1, 16, number), "6.3%");
	assert_string_equal(share_text(1, 0, number), "-");
	assert_string_equal(time_change_text(1500, 0, number), "-1.50 us");
}

static void table_shows_no_time_without_a_return(void **state)
{
	enter(0, A, 0);
	leaf(10, 20, B, 1);
	leaf(30, 60, B, 1);
	block_call(&block, 70, C, 1, KFT_CALL_INFERRED, 0);
	block_exit(&block, 100, A, 0, 0, 0);
	enter(110, B, 0);
	add_up(&paths);
	view_profile(&paths, &options, out);
	assert_string_equal(printed(),
			    "# 5 calls of 3 functions, 100 ns in all\n"
			    "#   CALLS      TOTAL       SELF  SELF%       MEAN        P50        P99        MAX  FUNCTION\n"
			    "        1     100 ns      60 ns  60.0%     100 ns     100 ns     100 ns     100 ns  a\n"
			    "        3      40 ns      40 ns  40.0%      20 ns      10 ns      30 ns      30 ns  b  (2 returned)\n"
			    "        1          -          -      -          -          -          -          -  c\n");
	options.json = true;
	options.order = PROFILE_CALLS;
	view_profile(&paths, &options, out);
	assert_memory_equal(printed(), "{\"func\":\"b\"", 11);
	assert_contains(text, "\"calls\":3,\"returned\":2,\"total_ns\":40,\"self_ns\":40,\"mean_ns\":20,");
	assert_contains(text, "\"calls\":1,\"returned\":0,\"total_ns\":null,\"self_ns\":null,");
}

static const char *table_with_cost(u64 whole_ns, u64 inside_ns)
{
	struct source *source = blocks_source(&block, 1, names);

	call_cost_add_metadata(&source->header, &(struct call_cost){ whole_ns, inside_ns });
	trace_info_from_metadata(&source->info, &source->header);
	paths_free(&paths);
	paths_read(&paths, source, &options.selection);
	source_close(source);
	view_profile(&paths, &options, out);
	return printed();
}

static void tracer_share_counts_the_calls_beneath(void **state)
{
	enter(0, A, 0);
	enter(10, B, 1);
	leaf(20, 23, C, 2);
	block_exit(&block, 60, B, 1, 10, 0);
	leaf(70, 110, D_ISRA, 1);
	block_exit(&block, 200, A, 0, 0, 0);
	assert_contains(table_with_cost(10, 4), "  a  (tracer 17%)\n");
	assert_contains(text, "  b  (tracer 28%)\n");
	assert_contains(text, "  c  (tracer 100%)\n");
	/* Exactly a tenth is not over a tenth. */
	assert_contains(text, "  d.isra.0\n");
	assert_null(strstr(table_with_cost(0, 0), "tracer"));
	assert_null(strstr(table_with_cost(10, 11), "tracer"));
	options.json = true;
	assert_contains(table_with_cost(10, 4), "200,\"tracer_ns\":34,\"tracer_percent\":17}");
	assert_contains(text, "\"max_ns\":40}");
}

static void tracer_share_counts_recursion_once(void **state)
{
	enter(0, A, 0);
	leaf(10, 30, A, 1);
	block_exit(&block, 100, A, 0, 0, 0);
	/* This call never returns, so its time is that of its child. */
	enter(200, A, 0);
	leaf(210, 310, B, 1);
	assert_contains(table_with_cost(30, 10), "  a  (2 returned)  (tracer 25%)\n");
}

static void table_of_entries_has_only_counts(void **state)
{
	RECORD(&block, KFT_REC_ENTRY, 0, STAMP(1, 0), C, 0x8);
	RECORD(&block, KFT_REC_ENTRY, 0, STAMP(2, 0), B, 0x8);
	RECORD(&block, KFT_REC_ENTRY, 0, STAMP(3, 0), C, 0x8);
	add_up(&paths);
	view_profile(&paths, &options, out);
	assert_contains(printed(), "#   CALLS  FUNCTION\n        2  c\n        1  b\n");
	messages_begin();
	assert_int_equal(view_histogram(&paths, "c", &options, out), -1);
	assert_null(profile_timed_func(&paths, "a"));
	assert_string_equal(printed(), "");
	assert_non_null(strstr(messages_end(), "--graph -l c\nkftrace: no call of 'a' counts"));
}

static void histogram_keeps_empty_buckets_and_outliers(void **state)
{
	u32 i;

	for (i = 0; i < 50; i++)
		leaf(20 * i, 20 * i + 8 + i % 8, B, 0);
	leaf(2000, 2032, B, 0);
	add_up(&paths);
	assert_int_equal(view_histogram(&paths, "b", &options, out), 0);
	assert_contains(printed(),
			"      8 ns      16 ns        50  98.0%  |########################################\n"
			"     16 ns      32 ns         0   0.0%  |\n"
			"     32 ns      64 ns         1   2.0%  |#\n");
	options.json = true;
	view_histogram(&paths, "b", &options, out);
	assert_contains(printed(), "{\"from_ns\":32,\"below_ns\":64,\"calls\":1}]}\n");
}

static void a_name_of_several_functions_is_not_guessed(void **state)
{
	const char *said;

	leaf(0, 1, D_PART, 0);
	leaf(2, 3, D_ISRA, 0);
	add_up(&paths);
	messages_begin();
	assert_null(profile_timed_func(&paths, "d"));
	said = messages_end();
	assert_contains(said, "'d.part.0', 'd.isra.0'");
	assert_string_equal(profile_timed_func(&paths, "d.isra.0")->name, "d.isra.0");
}

static void a_name_does_not_mean_a_piece_of_its_function(void **state)
{
	leaf(0, 1, D_PART, 0);
	add_up(&paths);
	messages_begin();
	assert_null(profile_timed_func(&paths, "d"));
	assert_contains(messages_end(), "name it: d.part.0");
	assert_string_equal(profile_timed_func(&paths, "d.part.0")->name, "d.part.0");
}

static void diff_has_the_functions_of_both_sides(void **state)
{
	leaf(0, 100, A, 0);
	leaf(100, 130, B, 0);
	leaf(130, 135, C, 0);
	leaf(140, 147, C_TWIN, 0);
	add_up(&before);
	block_begin(&block, 0, 0);
	leaf(0, 150, A, 0);
	leaf(150, 157, C_TWIN, 0);
	leaf(160, 240, D_PART, 0);
	add_up(&paths);
	view_diff(&before, &paths, &options, out);
	assert_contains(printed(),
			"        0         1          -      80 ns      +80 ns      new      +80 ns  d.part.0\n"
			"        1         1     100 ns     150 ns      +50 ns   +50.0%      +50 ns  a\n"
			"        1         0      30 ns          -      -30 ns     gone      -30 ns  b\n"
			"        1         0       5 ns          -       -5 ns     gone       -5 ns  c\n"
			"        1         1       7 ns       7 ns           0                    0  c\n");
	options.json = true;
	view_diff(&before, &paths, &options, out);
	assert_contains(printed(),
			"\"after\":null,\"change\":{\"calls\":-1,\"total_ns\":-30,\"self_ns\":-30,\"mean_ns\":null");
}

static void slowest_points_at_the_extra_time(void **state)
{
	enter(0, A, 0);
	leaf(1, 11, B, 1);
	leaf(12, 14, D_PART, 1);
	block_exit(&block, 20, A, 0, 0, 0);
	enter(100, A, 0);
	enter(101, B, 1);
	leaf(102, 152, C, 2);
	leaf(152, 202, C, 2);
	block_exit(&block, 211, B, 1, 101, 0);
	block_exit(&block, 218, A, 0, 100, 7);
	leaf(300, 305, A, 0);
	assert_contains(slowest("a", 1), "# a: slowest call 1 of 3, 5.9 times as long");
	assert_contains(text, "118 ns, by cat-8 at 0.000000100s\n#          a(arg1=0x64) = 0x7\n");
	assert_contains(text, "# extra:   +100 ns in c itself\n#   SLOW");
	assert_contains(text,
			"       1     118 ns        1      20 ns      +98 ns > a\n"
			"       1     110 ns        1      10 ns     +100 ns >   b\n"
			"       2     100 ns                         +100 ns >     c  <== +100 ns here\n"
			"                           1       2 ns       -2 ns |   d.part.0\n");
	assert_null(strstr(text, "call 2"));
	assert_contains(slowest("a", 9), "call 2 of 3, which is the typical one");
	assert_contains(text, "call 3 of 3");
	assert_int_equal(select_option(&options.selection, SELECT_TO, "50ns"), 0);
	assert_contains(slowest("a", 1), "# slow:    20 ns");
}

static void slowest_follows_recursion_and_tells_of_gaps(void **state)
{
	enter(0, A, 0);
	enter(10, A, 1);
	leaf(20, 30, B, 2);
	block_exit(&block, 40, A, 1, 10, 0);
	leaf(41, 42, B, 1);
	RECORD(&block, KFT_REC_LOST, 1 << KFT_LOST_FULL, WIDE(2));
	block_exit(&block, 90, A, 0, 0, 0);
	assert_contains(slowest("a", 1), "90 ns, by cat-8 at 0.000000000s; events were lost during it");
	assert_contains(text, "# typical: 30 ns, by cat-8 at 0.000000010s\n");
	options.json = true;
	assert_contains(slowest("a", 1),
			"\"depth\":2,\"slow\":{\"calls\":1,\"total_ns\":10,\"self_ns\":10},\"typical\":null");
}

#define TEST(name)	cmocka_unit_test_setup_teardown(name, set_up, tear_down)

int main(void)
{
	const struct CMUnitTest tests[] = {
		TEST(times_round_a_half_up),
		TEST(table_shows_no_time_without_a_return),
		TEST(tracer_share_counts_the_calls_beneath),
		TEST(tracer_share_counts_recursion_once),
		TEST(table_of_entries_has_only_counts),
		TEST(histogram_keeps_empty_buckets_and_outliers),
		TEST(a_name_of_several_functions_is_not_guessed),
		TEST(a_name_does_not_mean_a_piece_of_its_function),
		TEST(diff_has_the_functions_of_both_sides),
		TEST(slowest_points_at_the_extra_time),
		TEST(slowest_follows_recursion_and_tells_of_gaps),
	};

	return cmocka_run_group_tests_name("profile", tests, NULL, NULL);
}
