// SPDX-License-Identifier: GPL-2.0
/* An event of a kind that no view knows must leave the output of every view as it was. */
#include "base/memory.h"
#include "commands/select.h"
#include "tests/blocks.h"
#include "tests/test.h"
#include "views/errors.h"
#include "views/graph.h"
#include "views/html.h"
#include "views/perfetto.h"
#include "views/profile.h"
#include "views/views.h"

#define NEW_KIND	(KFT_REC_FIRST_ATTACHMENT - 1)
#define START_NS	1000
#define STEP_NS		5
#define NR_NEW_EVENTS	400	/* they go on long after the last recorded event */

enum { A = 0x00, B = 0x10, C = 0x20 };

enum view { TEXT, TREE, JSON, TIMELINE, ERRORS, ITERATIONS, TOTALS, NR_VIEWS };

static const char names[] =
	"image 0 vmlinux 0 0 0 -\n"
	"ffffffff81000000 10 t a\n"
	"ffffffff81000010 10 t b\n"
	"ffffffff81000020 10 t c\n";

static union block blocks[2];
static struct kft_event new_events[NR_NEW_EVENTS];

static void record_trace(void)
{
	union block *block = &blocks[0];

	block_begin(block, 0, START_NS);
	block_marker(block, 0, "B|step");
	block_call(block, 10, A, 0, KFT_CALL_RETURNS, 1);
	/* Two identical calls that the tree folds, and then one that fails. */
	for (u32 at = 20; at < 80; at += 20) {
		block_call(block, at, B, 1, KFT_CALL_RETURNS, 2);
		block_exit(block, at + 10, B, 1, at, at == 60 ? (u64)-EINVAL : 0);
	}
	block_exit(block, 80, A, 0, 10, (u64)-EINVAL);
	block_marker(block, 90, "E|step");

	/* A flat entry, and then two identical ones whose stacks get its argument. */
	RECORD(block, KFT_REC_ENTRY, 0, STAMP(100, 100), A, 0x28, WIDE(7));
	for (u32 at = 110; at < 130; at += 10) {
		RECORD(block, KFT_REC_ENTRY, 0, STAMP(at, 90), B, 0x8, WIDE(8));
		RECORD(block, KFT_REC_STACK, 0, FRAME(0x8, 0), FRAME(0x28, 10));
	}

	/* The task moves to CPU 1 while that is in a gap, and its last call never returns. */
	block_call(block, 200, A, 0, KFT_CALL_RETURNS, 3);
	block = &blocks[1];
	block_begin(block, 1, START_NS);
	block_marker(block, 150, "before the gap");
	RECORD(block, KFT_REC_LOST, 1 << KFT_LOST_FULL, WIDE(4));
	block_call(block, 300, C, 1, KFT_CALL_RETURNS, 4);
}

/* Between them, these look like an entry, an exit, a marker and a gap in every field but @type. */
static void make_new_events(void)
{
	static const u64 words[] = { 1 };

	for (unsigned int i = 0; i < NR_NEW_EVENTS; i++) {
		new_events[i] = (struct kft_event){
			.type = NEW_KIND, .ns = START_NS + 1 + i * STEP_NS, .cpu = i % 2,
			.tid = 8, .pid = 7 + i % 3, .comm = "new", .epoch = i % 4,
			.func = TEXT_BASE + C, .caller = TEXT_BASE + 8, .depth = i % 3,
			.retval = (u64)-ENOMEM, .duration_ns = 1000, .count = 9,
			.until_ns = FOR_EVER, .causes = 1 << KFT_LOST_FULL,
			.args = (const u8 *)words, .nr_args = 1, .text = "E|step", .text_size = 6,
		};
	}
}

static int set_up(void **state)
{
	record_trace();
	make_new_events();
	return 0;
}

static struct source *open_trace(bool with_new)
{
	struct source *source = blocks_source(blocks, ARRAY_SIZE(blocks), names);

	source->info.graph = true;
	events_add_stream(source, new_events, with_new ? NR_NEW_EVENTS : 0);
	return source;
}

/* Runs every view that is made from struct paths. */
static void show_totals(struct source *source, struct source *again,
			struct profile_options *options, struct writer *out)
{
	struct reach reach __cleanup(reach_free) = { .depth = GRAPH_UNREACHED };
	struct paths paths __cleanup(paths_free) = { 0 };
	struct graph graph __cleanup(graph_free) = { 0 };
	struct func *func;

	paths_read(&paths, source, &options->selection);
	view_profile(&paths, options, out);
	view_histogram(&paths, "*", options, out);
	view_diff(&paths, &paths, options, out);
	view_folded(&paths, true, out);
	view_flame(&paths, true, "title", out);
	view_page(&(struct examples){ .paths = &paths }, "title", out);
	func = profile_timed_func(&paths, "a");
	assert_non_null(func);
	view_slowest(&paths, again, func, 1, options, out);
	assert_int_equal(graph_build(&graph, &paths, NULL, NULL, 0), 0);
	graph_reach(&graph, &reach);
	view_graph_text(&graph, &reach, out);
	view_graph_json(&graph, &reach, out);
	view_graph_dot(&graph, &reach, out);
}

/* Returns the output of @view followed by its messages. @option is one of the selection, or 0. */
static char *show(enum view view, bool with_new, int option, const char *value)
{
	struct source *source = open_trace(with_new), *again = open_trace(with_new);
	struct view_options listing = { .frames = frames_new(source), .fold = true };
	struct bytes text __cleanup(bytes_free) = { 0 };
	struct writer *out = writer_open_bytes(&text);
	struct perfetto timeline = { .format = &perfetto_json, .out = out };
	struct errors_options errors = { .all = true };
	struct profile_options profile = { 0 };

	if (option) {
		assert_int_equal(select_option(&listing.selection, option, value), 0);
		assert_int_equal(select_option(&profile.selection, option, value), 0);
	}
	messages_begin();
	if (view == TEXT) {
		view_text(source, &listing, out);
	} else if (view == TREE) {
		view_tree(source, &listing, out);
	} else if (view == JSON) {
		view_json(source, &listing, out);
	} else if (view == TIMELINE) {
		perfetto_add(&timeline, source, &profile.selection);
		perfetto_finish(&timeline);
	} else if (view == ERRORS) {
		view_errors(source, &errors, out);
	} else if (view == ITERATIONS) {
		view_iterations(source, again, "step", &profile, out);
	} else {
		show_totals(source, again, &profile, out);
	}
	writer_close(out);
	selection_free(&listing.selection);
	selection_free(&profile.selection);
	frames_free(listing.frames);
	source_close(source);
	source_close(again);
	assert_true(text.size);
	return xasprintf("%.*s%s", (int)text.size, text.data, messages_end());
}

static void check_views(int option, const char *value)
{
	for (enum view view = 0; view < NR_VIEWS; view++) {
		char *without __free(free) = show(view, false, option, value);
		char *with __free(free) = show(view, true, option, value);

		assert_string_equal(with, without);
	}
}

static void new_events_reach_the_views(void **state)
{
	char *text __free(free) = show(TREE, true, 0, NULL);
	struct source *source = open_trace(true);
	const struct kft_event *event;
	unsigned int count = 0;

	while ((event = source_next(source)))
		count += event->type == NEW_KIND;
	assert_int_equal(count, NR_NEW_EVENTS);
	assert_int_equal(source_close(source), 0);

	/* The trace has what a stray event could spoil: a folded run, joined frames and a gap. */
	assert_contains(text, "/* 2 times */");
	assert_contains(text, " => a(arg1=0x7)\n");
	assert_contains(text, GAP_MARK " {");
}

static void views_pass_over_a_new_kind(void **state)
{
	check_views(0, NULL);
}

static void selections_pass_over_a_new_kind(void **state)
{
	check_views('g', "a");
	check_views('l', "a,c");
	check_views(SELECT_SLOWER, "50ns");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(new_events_reach_the_views),
		cmocka_unit_test(views_pass_over_a_new_kind),
		cmocka_unit_test(selections_pass_over_a_new_kind),
	};

	return cmocka_run_group_tests_name("new kinds", tests, set_up, NULL);
}
