// SPDX-License-Identifier: GPL-2.0
/* Timelines, folded stacks and flame graphs. */
#include <unistd.h>

#include "base/memory.h"
#include "commands/select.h"
#include "file/output.h"
#include "tests/blocks.h"
#include "tests/test.h"
#include "views/perfetto_markers.h"
#include "views/totals.h"

enum { A = 0x00, B = 0x10, ODD = 0x20, LONG = 0x30, WORD = 0x40 };

enum view { PERFETTO, FOLDED_TIME, FOLDED_CALLS, FLAME };

static const char names[] =
	"image 0 vmlinux 0 0 0 -\n"
	"ffffffff81000000 10 t a\n"
	"ffffffff81000010 10 t b\n"
	"ffffffff81000020 10 t <x;&y>\n"
	"ffffffff81000030 10 t drv_block_make_resident_copy.isra.0\n"
	"ffffffff81000040 10 t drv_duplicate\n";

static union block block;
static struct selection selection;
static const char *title = "title";

static void enter(u32 ticks, u32 func, u16 depth)
{
	block_call(&block, ticks, func, depth, KFT_CALL_RETURNS, 1);
}

static void leaf(u32 from, u32 to, u32 func, u16 depth)
{
	enter(from, func, depth);
	block_exit(&block, to, func, depth, from, 0);
}

/* The result lasts until the next call. */
static const char *close_text(struct writer *out)
{
	static char *text;
	int fd = out->fd;

	assert_int_equal(writer_close(out), 0);
	free(text);
	text = scratch_close(fd);
	selection_free(&selection);
	selection = (struct selection){ 0 };
	return text;
}

static const char *export(enum view view)
{
	struct source *source = blocks_source(&block, 1, names);
	struct writer *out = writer_open(scratch_open());
	struct perfetto timeline = { &perfetto_json, out, .zero_ns = source_wall_start_ns(source) };
	struct paths paths = { 0 };

	if (view == PERFETTO) {
		perfetto_add(&timeline, source, &selection);
		perfetto_finish(&timeline);
	} else {
		paths_read(&paths, source, &selection);
		if (view == FLAME)
			view_flame(&paths, paths.timed, title, out);
		else
			view_folded(&paths, view == FOLDED_TIME, out);
	}
	source_close(source);
	paths_free(&paths);
	return close_text(out);
}

static int count(const char *text, const char *part)
{
	int found = 0;

	for (; (text = strstr(text, part)); text++)
		found++;
	return found;
}

static void small_tree(void)
{
	block_begin(&block, 0, 0);
	enter(0, A, 0);
	leaf(100, 350, B, 1);
	leaf(400, 650, B, 1);
	leaf(700, 800, ODD, 1);
	block_exit(&block, 1000, A, 0, 0, 5);
}

static void slices_keep_nanoseconds_and_values(void **state)
{
	const char *text;

	small_tree();
	text = export(PERFETTO);
	assert_int_equal(count(text, "\"ph\":\"X\""), 4);
	assert_contains(text, "\"ts\":0.100,\"dur\":0.250,\"cat\":\"call\",\"name\":\"b\"");
	assert_contains(text, "{\"ph\":\"X\",\"pid\":7,\"tid\":8,\"ts\":0.000,\"dur\":1.000,");
	assert_contains(text, "{\"arg1\":\"0x1\"},\"retval\":\"0x5\",\"duration_ns\":1000}}");
	assert_contains(text, "\"thread_name\",\"args\":{\"name\":\"cat-8\"}");
	assert_null(strstr(text, "caveat"));

	assert_int_equal(select_option(&selection, 'l', "b"), 0);
	assert_int_equal(count(export(PERFETTO), "\"ph\":\"X\""), 2);
	assert_int_equal(select_option(&selection, SELECT_SLOWER, "250ns"), 0);
	assert_int_equal(count(export(PERFETTO), "\"ph\":\"X\""), 1);
}

static void slices_nest_though_the_clock_steps(void **state)
{
	const char *text;

	block_begin(&block, 0, 0);
	enter(0, A, 0);
	enter(10, B, 1);
	RECORD(&block, KFT_REC_CLOCK, 0, STAMP(15, 0), WIDE(14));
	block_exit(&block, 21, B, 1, 10, 0);
	leaf(21, 30, ODD, 1);
	RECORD(&block, KFT_REC_CLOCK, 0, STAMP(30, 0), WIDE(32));
	leaf(30, 31, B, 1);
	block_exit(&block, 31, A, 0, 0, 0);
	text = export(PERFETTO);
	assert_contains(text, "\"ts\":0.010,\"dur\":0.011,");
	assert_contains(text, "\"ts\":0.022,\"dur\":0.007,");
	assert_contains(text, "\"ts\":0.032,\"dur\":0.001,");
	assert_contains(text, "\"ts\":0.000,\"dur\":0.034,");
	assert_contains(text, "\"duration_ns\":31}");
}

static void no_duration_is_invented(void **state)
{
	const char *text;

	block_begin(&block, 0, 0);
	RECORD(&block, KFT_REC_ENTRY, 0, STAMP(0, 0), B, 8);
	block_exit(&block, 5, B, 0, 1, 0);
	enter(10, A, 0);
	block_call(&block, 20, ODD, 1, KFT_CALL_INFERRED, 0);
	text = export(PERFETTO);
	assert_null(strstr(text, "\"dur\""));
	assert_int_equal(count(text, "\"cat\":\"entry\""), 2);
	assert_contains(text, "\"name\":\"b (no entry recorded)\"");
	assert_contains(text, "\"cat\":\"unreturned\",\"name\":\"a (no return recorded)\"");
	assert_contains(text, "and so no duration: 1; returns left out for want of their entry: 1");
}

static void interrupts_have_their_own_track(void **state)
{
	const char *text;

	block_begin(&block, 0, 0);
	enter(0, A, 0);
	block_call(&block, 1, B, 0, KFT_CALL_RETURNS | 2 << KFT_CALL_LEVEL_SHIFT, 0);
	block_task(&block, 0, 0, "swapper/0");
	leaf(2, 3, B, 0);
	text = export(PERFETTO);
	assert_contains(text, "\"pid\":7,\"tid\":10000000,\"name\":\"thread_name\",\"args\":{\"name\":\"cat-8 (irq)\"");
	assert_contains(text, "\"<idle> CPU 0\"");
	assert_null(strstr(text, "id\":0,"));
}

static void markers_become_ranges_spans_and_instants(void **state)
{
	const char *text;

	block_begin(&block, 0, 0);
	block_marker(&block, 0, "E|early");
	block_marker(&block, 10, "B|step");
	block_marker(&block, 20, "S|long|500");
	block_task(&block, 9, 9, "dog");
	block_marker(&block, 30, "B|step");
	block_marker(&block, 35, "B|shell");
	block_task(&block, 8, 7, "cat");
	block_marker(&block, 100, "S|gpu|40");
	block_marker(&block, 110, "E|step");
	block_marker(&block, 120, "E|shell");
	block_marker(&block, 130, "S|huge|18446744073709551615");
	text = export(PERFETTO);
	assert_contains(text, "\"name\":\"early (no beginning recorded)\"");
	assert_contains(text, "\"name\":\"step\",\"args\":{\"duration_ns\":100}");
	assert_contains(text, "\"name\":\"shell\",\"args\":{\"duration_ns\":85}");
	assert_contains(text, "\"ts\":0.030,\"s\":\"t\",\"cat\":\"marker\",\"name\":\"step (no end recorded)\"");
	assert_contains(text, "\"b\",\"pid\":7,\"tid\":8,\"ts\":0.060,\"cat\":\"span\"");
	assert_contains(text, "\"e\",\"pid\":7,\"tid\":8,\"ts\":0.100,\"cat\":\"span\"");
	assert_contains(text, "\"e\",\"pid\":7,\"tid\":8,\"ts\":0.500,\"cat\":\"span\"");
	assert_contains(text, "\"name\":\"S|huge|18446744073709551615\"");
	assert_int_equal(count(text, "\"ph\":\"b\""), 4);
	assert_int_equal(count(text, "\"ph\":\"e\""), 4);
}

static void ranges_without_an_end_are_bounded(void **state)
{
	const struct kft_event begin = { .type = KFT_REC_MARKER, .text = "B|x", .text_size = 3 };
	struct writer *out = writer_open(scratch_open());
	struct perfetto timeline = { .format = &perfetto_json, .out = out };
	struct lanes lanes = { .timeline = &timeline };
	struct markers markers = { .lanes = &lanes };
	char *so_far;
	int i;

	small_tree();
	perfetto_json.start(&timeline);
	lanes.source = blocks_source(&block, 1, names);
	for (i = 0; i < OPEN_RANGES_MAX + 5; i++)
		markers_add(&markers, &begin, true);
	writer_flush(out);
	so_far = scratch_close(dup(out->fd));
	assert_int_equal(count(so_far, "\"ph\""), 5);
	free(so_far);
	markers_finish(&markers);
	lanes_finish(&lanes);
	perfetto_finish(&timeline);
	source_close(lanes.source);
	assert_int_equal(count(close_text(out), "no end recorded"), OPEN_RANGES_MAX + 5);
}

static void hosts_merge_by_the_wall_clock(void **state)
{
	struct perfetto timeline = { .format = &perfetto_json, .out = writer_open(scratch_open()) };
	struct source *late, *early;
	const char *text;

	small_tree();
	late = blocks_source(&block, 1, names);
	early = blocks_source(&block, 1, names);
	late->info.wall_offset_ns += 3000000001;
	early->info.machine = (struct utsname){ .nodename = "other" };
	timeline.zero_ns = source_wall_start_ns(early);
	perfetto_add(&timeline, late, &selection);
	perfetto_add(&timeline, early, &selection);
	perfetto_finish(&timeline);
	source_close(late);
	source_close(early);
	text = close_text(timeline.out);
	assert_contains(text, "\"pid\":7,\"tid\":8,\"ts\":3000000.001,\"dur\":1.000,");
	assert_contains(text, "\"pid\":10000000,\"tid\":10000001,\"ts\":0.000,\"dur\":1.000,");
	assert_contains(text, "\"tid\":8,\"name\":\"process_name\",\"args\":{\"name\":\"box: cat-7\"");
	assert_contains(text, "1,\"name\":\"process_name\",\"args\":{\"name\":\"other: cat-7\"");
	assert_contains(text, "\"start_wall\":\"1970-01-02T00:00:00.000000000Z\"");
}

static void every_format_tells_of_losses(void **state)
{
	const char *text;

	block_begin(&block, 0, 0);
	enter(0, A, 0);
	RECORD(&block, KFT_REC_LOST, 1 << KFT_LOST_SHED, WIDE(13));
	block.head.lost_end = 13;
	block_exit(&block, 90, A, 0, 0, 0);
	text = export(PERFETTO);
	assert_contains(text, "\"name\":\"lost events\",\"args\":{\"cpu\":0,\"count\":13,");
	assert_contains(text, "\"spans_gap\":true");
	assert_contains(text, "\"caveat\":\"the recording lost 13 events");
	assert_contains(export(FOLDED_TIME), "a 90\n[the_recording_lost_13_events");
	assert_contains(export(FLAME), ">Warning: the recording lost 13 events");
}

static void untrusted_bytes_stay_text(void **state)
{
	const char *text;

	small_tree();
	block_task(&block, 9, 9, "\"}\\\n\xff");
	block_marker(&block, 2000, "\"},{\x1b\xc0");
	block_marker(&block, 2001, "B|\\");
	text = export(PERFETTO);
	assert_contains(text, "\"name\":\"\\\"}\\\\\\u000a\\\\xff-9\"");
	assert_contains(text, "\"name\":\"\\\"},{\\u001b\\\\xc0\"}");
	assert_contains(text, "\"name\":\"\\\\ (no end recorded)\"}");

	title = "</text><script>&\x01\xff\xef\xbf\xbf";
	text = export(FLAME);
	assert_contains(text, ">&lt;/text&gt;&lt;script&gt;&amp;\\x01\\xff");
	assert_contains(text, "<title>&lt;x;&amp;y&gt;: 10.00%");
	assert_null(strstr(text, "<x;"));
	assert_null(strstr(text, "\xef\xbf\xbf"));
}

static void folded_weighs_by_self_time_or_calls(void **state)
{
	small_tree();
	assert_string_equal(export(FOLDED_TIME), "a 400\na;<x:&y> 100\na;b 500\n");
	assert_string_equal(export(FOLDED_CALLS), "a 1\na;<x:&y> 1\na;b 2\n");
	assert_int_equal(select_option(&selection, 'l', "b"), 0);
	assert_string_equal(export(FOLDED_CALLS), "a;b 2\n");
}

static void flame_frames_stand_on_their_callers(void **state)
{
	const char *text;

	small_tree();
	text = export(FLAME);
	assert_contains(text, "<title>a: 100.00%, 1.00 us, self 400 ns, 1 call</title><rect x=\"12.00\" y=\"90\" width=\"1375.00\"");
	assert_contains(text, "<title>b: 50.00%, 500 ns, self 500 ns, 2 calls</title><rect x=\"149.60\" y=\"60\" width=\"687.00\"");
	block_begin(&block, 0, 0);
	assert_contains(export(FLAME), ">0 calls of 0 functions.");
}

/* The picture in which @func is @pixels wide. */
static const char *flame_of_width(u32 func, u32 pixels)
{
	block_begin(&block, 0, 0);
	enter(0, A, 0);
	leaf(0, pixels * 100, func, 1);
	block_exit(&block, 137600, A, 0, 0, 0);
	return export(FLAME);
}

static void flame_labels_fit(void **state)
{
	assert_contains(flame_of_width(LONG, 688), ">drv_block_make_resident_copy.isra.0 (50.0%)</text>");
	assert_contains(flame_of_width(LONG, 150), ">drv_block_make_</text>");
	assert_contains(flame_of_width(LONG, 150), ">resident_copy.isra.0</text>");
	assert_contains(flame_of_width(LONG, 80), ">&#8230;resident_</text>");
	assert_contains(flame_of_width(LONG, 80), ">copy</text>");
	assert_contains(flame_of_width(WORD, 50), ">&#8230;dupli</text>");
	assert_contains(flame_of_width(WORD, 50), ">cate</text>");
	assert_null(strstr(flame_of_width(LONG, 30), "copy</text>"));
	assert_contains(flame_of_width(LONG, 0), "Paths too narrow to draw: 1.");
}

static void check_name(const char *pattern, const char *want)
{
	char *name = output_name(pattern);

	assert_string_equal(name, want);
	free(name);
}

static void names_take_the_host(void **state)
{
	struct utsname machine;
	char *want;

	uname(&machine);
	want = xasprintf("%s/t-%%%s.kft", machine.nodename, machine.nodename);
	check_name("%h/t-%%%h.kft", want);
	free(want);
	check_name("%%h", "%h");
	check_name("50%-%d%", "50%-%d%");
	check_name("", "");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(slices_keep_nanoseconds_and_values),
		cmocka_unit_test(slices_nest_though_the_clock_steps),
		cmocka_unit_test(no_duration_is_invented),
		cmocka_unit_test(interrupts_have_their_own_track),
		cmocka_unit_test(markers_become_ranges_spans_and_instants),
		cmocka_unit_test(ranges_without_an_end_are_bounded),
		cmocka_unit_test(hosts_merge_by_the_wall_clock),
		cmocka_unit_test(every_format_tells_of_losses),
		cmocka_unit_test(untrusted_bytes_stay_text),
		cmocka_unit_test(folded_weighs_by_self_time_or_calls),
		cmocka_unit_test(flame_frames_stand_on_their_callers),
		cmocka_unit_test(flame_labels_fit),
		cmocka_unit_test(names_take_the_host),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
