// SPDX-License-Identifier: GPL-2.0
/* Marker ranges, through the view that shows them. */
#include <stdio.h>

#include "commands/select.h"
#include "tests/blocks.h"
#include "tests/test.h"
#include "views/profile.h"

enum { A = 0x00, B = 0x10 };

static const char names[] =
	"image 0 vmlinux 0 0 0 -\n"
	"ffffffff81000000 10 t a\n"
	"ffffffff81000010 10 t b\n";

static union block block;
static struct profile_options options;
static const char *said;
static char *text;

static int set_up(void **state)
{
	selection_free(&options.selection);
	options = (struct profile_options){ 0 };
	block_begin(&block, 0, 0);
	return 0;
}

/* Leaves the output in @text and the messages in @said. */
static void show(bool json, int status)
{
	struct source *source = blocks_source(&block, 1, names);
	struct source *again = blocks_source(&block, 1, names);
	int fd = scratch_open(), result;
	struct writer *out = writer_open(fd);

	options.json = json;
	messages_begin();
	result = view_iterations(source, again, "step", &options, out);
	said = messages_end();
	writer_close(out);
	source_close(source);
	source_close(again);
	free(text);
	text = scratch_close(fd);
	assert_int_equal(result, status);
}

static void mark(u32 ticks, u32 tid, u32 pid, const char *marker)
{
	block_task(&block, tid, pid, "cat");
	block_marker(&block, ticks, marker);
}

static void enter(u32 ticks, u32 tid, u32 func, u16 depth)
{
	block_task(&block, tid, tid, "worker");
	block_call(&block, ticks, func, depth, KFT_CALL_RETURNS, 0);
}

static void leave(u32 ticks, u32 tid, u32 func, u16 depth, u32 since)
{
	block_task(&block, tid, tid, "worker");
	block_exit(&block, ticks, func, depth, since, 0);
}

static void an_iteration_has_shares_and_means(void **state)
{
	u32 i;

	block_marker(&block, 0, "B|step");
	for (i = 0; i < 128; i++)
		block_marker(&block, i, i % 2 ? "S|gpu|143000" : "S|gpu|143250");
	RECORD(&block, KFT_REC_CLOCK, 0, STAMP(200, 0), WIDE(22450000));
	block_marker(&block, 200, "E|step");
	show(false, 0);
	assert_contains(text, "  22.45 ms                               iteration 1, by cat-8 at 0.000000000s\n"
			"  18.32 ms   81.6%       128  143.13 us    spans: gpu\n"
			"   4.13 ms   18.4%                         overhead\n");
	assert_contains(text, "the spans take 81.6% of the time, above 80%");
	assert_string_equal(said, "");
	show(true, 0);
	assert_contains(text, "\"total_ns\":22450000,\"span_ns\":18320000,\"span_percent\":81.604,");
	assert_contains(text, "\"launches\":128,\"mean_ns\":143125,\"overhead_ns\":4130000,");
}

static void the_bands_include_50_and_80(void **state)
{
	static const struct { unsigned int ns; const char *verdict; } cases[] = {
		{ 499, "\"bottleneck\":\"overhead\"" }, { 500, "\"bottleneck\":\"mixed\"" },
		{ 800, "\"bottleneck\":\"mixed\"" }, { 801, "\"bottleneck\":\"spans\"" },
		{ 1001, "\"overhead_ns\":null" },
	};
	char span[32];
	size_t i;

	for (i = 0; i < ARRAY_SIZE(cases); i++) {
		snprintf(span, sizeof(span), "S|k|%u", cases[i].ns);
		block_begin(&block, 0, 0);
		block_marker(&block, 0, "B|step");
		block_marker(&block, 1, span);
		block_marker(&block, 1000, "E|step");
		show(true, 0);
		assert_contains(text, cases[i].verdict);
	}
}

static void ranges_pair_in_their_thread(void **state)
{
	mark(0, 9, 7, "E|step");
	mark(10, 8, 7, "B|step");
	mark(20, 9, 7, "B|step");
	mark(30, 8, 7, "B|step");
	mark(35, 8, 7, "E|other");
	mark(40, 8, 7, "E|step");
	mark(50, 9, 7, "E|step");
	mark(60, 8, 7, "E|step");
	mark(70, 8, 7, "B|step");
	show(false, 0);
	assert_contains(text, "20 ns                               average of 2 iterations, from 10 ns to 30 ns");
	assert_contains(text, "bottleneck: unknown");
	assert_contains(said, "never ended them: 1\n");
	assert_contains(said, "had begun no range: 1\n");
	assert_contains(said, "hold another of that name: 1\n");
}

static void a_span_needs_one_range_to_belong_to(void **state)
{
	mark(0, 8, 7, "S|early|1");
	mark(0, 8, 7, "B|step");
	mark(1, 10, 7, "S|helper|2");
	mark(2, 20, 20, "S|stranger|4");
	mark(3, 9, 7, "B|step");
	mark(4, 10, 7, "S|whose|8");
	mark(5, 9, 7, "S|own|16");
	mark(100, 8, 7, "E|step");
	mark(203, 9, 7, "E|step");
	show(true, 0);
	assert_contains(text, "\"total_ns\":100,\"span_ns\":2,");
	assert_contains(text, "\"total_ns\":200,\"span_ns\":16,");
	assert_contains(text, "\"total_ns\":150,\"span_ns\":9,\"span_percent\":6.000,\"launches\":1,");
	assert_contains(said, "no range open: 2\n");
	assert_contains(said, "had a range open: 1\n");
}

static void traced_time_is_cut_to_the_range_and_counts_once(void **state)
{
	enter(0, 33, B, 0);		/* never returns */
	enter(50, 30, A, 0);
	mark(100, 8, 7, "B|step");
	enter(105, 30, B, 1);
	leave(106, 30, B, 1, 105);
	enter(110, 31, A, 0);
	leave(120, 30, A, 0, 50);
	enter(125, 32, B, 0);
	leave(130, 31, A, 0, 110);
	leave(140, 32, B, 0, 125);
	enter(190, 30, B, 0);
	mark(200, 8, 7, "E|step");
	leave(900, 30, B, 0, 190);
	show(false, 0);
	assert_contains(text, "     50 ns   50.0%         4               traced:\n"
			"     30 ns   30.0%         2                 a\n"
			"     25 ns   25.0%         2                 b\n");
	assert_contains(said, "no duration: 1");
	assert_int_equal(select_option(&options.selection, 'l', "b"), 0);
	assert_int_equal(select_option(&options.selection, SELECT_FROM, "100ns"), 0);
	show(false, 0);
	assert_contains(text, "     26 ns   26.0%         3               traced: b\n");
	assert_int_equal(select_option(&options.selection, SELECT_TO, "199ns"), 0);
	show(false, -1);
	assert_contains(said, "wholly within the selection");
}

static void an_iteration_with_a_gap_is_not_averaged(void **state)
{
	block_marker(&block, 0, "B|step");
	RECORD(&block, KFT_REC_LOST, 1 << KFT_LOST_FULL, WIDE(2));
	block_marker(&block, 500, "E|step");
	block_marker(&block, 600, "B|step");
	RECORD(&block, KFT_REC_ENTRY, 0, STAMP(605, 0), B, 0x8);
	block_marker(&block, 610, "E|step");
	show(false, 0);
	assert_contains(text, "at 0.000000000s; events were lost\n");
	assert_contains(text, "average of 1 iteration, from 10 ns to 10 ns\n"
			"         -       -         1               traced: b\n");
	assert_contains(said, "lost 2 events");
}

static void names_stay_text_and_sums_do_not_wrap(void **state)
{
	block_marker(&block, 0, "B|\033[2J");
	show(false, -1);
	assert_contains(said, "its first range is '\\x1b[2J'");
	block_marker(&block, 1, "B|step");
	block_marker(&block, 2, "S|\033\n\"|x|18446744073709551615");
	block_marker(&block, 3, "S|\033\n\"|x|2");
	block_marker(&block, 9, "E|step");
	show(false, 0);
	assert_contains(text, "spans: \\x1b\\x0a\"|x\n");
	assert_contains(text, "overhead unknown");
	show(true, 0);
	assert_contains(text, "{\"name\":\"\\u001b\\u000a\\\"|x\",");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test_setup(an_iteration_has_shares_and_means, set_up),
		cmocka_unit_test_setup(the_bands_include_50_and_80, set_up),
		cmocka_unit_test_setup(ranges_pair_in_their_thread, set_up),
		cmocka_unit_test_setup(a_span_needs_one_range_to_belong_to, set_up),
		cmocka_unit_test_setup(traced_time_is_cut_to_the_range_and_counts_once, set_up),
		cmocka_unit_test_setup(an_iteration_with_a_gap_is_not_averaged, set_up),
		cmocka_unit_test_setup(names_stay_text_and_sums_do_not_wrap, set_up),
	};

	return cmocka_run_group_tests_name("iterations", tests, NULL, NULL);
}
