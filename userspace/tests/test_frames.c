// SPDX-License-Identifier: GPL-2.0
/* Joining the frames of a backtrace to the entries that have their arguments. */
#include "calls/frames.h"
#include "tests/blocks.h"
#include "tests/test.h"
#include "trace/event.h"
#include "views/views.h"

#define TOP	0x000
#define OUTER	0x100
#define SIBLING	0x200
#define INNER	0x300
#define OUTER_COLD	0x400
#define SIBLING_COLD	0x500

static const char names[] =
	"image 0 vmlinux 0 0 0 -\n"
	"ffffffff81000000 100 t top\n"
	"ffffffff81000100 100 t outer\n"
	"ffffffff81000200 100 t sibling\n"
	"ffffffff81000300 100 t inner\n"
	"ffffffff81000400 100 t outer.cold\n"
	"ffffffff81000500 100 t sibling.cold\n";

static union block blocks[2];

static void outer(union block *block, u32 ticks, u64 argument)
{
	RECORD(block, KFT_REC_ENTRY, 0, STAMP(ticks, 100), OUTER, TOP + 8, WIDE(argument));
}

/* Called by @caller, which is where outer() was. */
static void inner(union block *block, u32 ticks, u32 caller)
{
	RECORD(block, KFT_REC_ENTRY, 0, STAMP(ticks, 90), INNER, caller + 8, WIDE(9));
	RECORD(block, KFT_REC_STACK, 0, FRAME(caller + 8, 0), FRAME(TOP + 8, 10));
}

/* The first argument at @level of each stack, or '-'. */
static void check(size_t nr_blocks, unsigned int level, const char *want)
{
	struct source *source = blocks_source(blocks, nr_blocks, names);
	struct frames *frames = frames_new(source);
	struct kept_event kept = { 0 };
	const struct kft_event *event;
	char found[16] = "", *at = found;

	while ((event = frames_next(frames, source))) {
		struct kft_event entry;

		if (!event->frames)
			continue;
		event_keep(&kept, event);
		*at++ = frames_entry(&kept.event, level, &entry) ?
			(char)('0' + kft_word64(entry.args, 0)) : '-';
		assert_false(frames_entry(event, event->nr_frames + 1U, &entry));
	}
	assert_string_equal(found, want);
	event_forget(&kept);
	frames_free(frames);
	assert_int_equal(source_close(source), 0);
}

static void frames_take_the_latest_call_and_no_sibling(void **state)
{
	block_begin(blocks, 0, 1000);
	inner(blocks, 0, OUTER);
	outer(blocks, 1, 1);
	inner(blocks, 2, OUTER);
	outer(blocks, 3, 2);
	inner(blocks, 4, OUTER);
	inner(blocks, 5, SIBLING);
	check(1, 0, "9999");
	check(1, 1, "-12-");
	check(1, 2, "----");
}

static void frames_in_cold_code_join_their_function(void **state)
{
	block_begin(blocks, 0, 1000);
	outer(blocks, 0, 1);
	inner(blocks, 1, OUTER_COLD);
	inner(blocks, 2, SIBLING_COLD);
	check(1, 1, "1-");
}

static void frames_follow_a_task_but_not_its_number(void **state)
{
	block_begin(&blocks[0], 0, 1000);
	outer(&blocks[0], 0, 1);
	block_task(&blocks[0], 9, 7, "cat");
	outer(&blocks[0], 1, 2);
	block_begin(&blocks[1], 1, 2000);
	inner(&blocks[1], 0, OUTER);
	block_task(&blocks[1], 9, 7, "cat");
	inner(&blocks[1], 1, OUTER);
	block_task(&blocks[1], 9, 9, "another");
	inner(&blocks[1], 2, OUTER);
	check(2, 1, "12-");
}

static void frames_keep_idle_tasks_apart(void **state)
{
	block_begin(&blocks[0], 0, 1000);
	block_task(&blocks[0], 0, 0, "swapper/0");
	outer(&blocks[0], 0, 1);
	inner(&blocks[0], 1, OUTER);
	block_begin(&blocks[1], 1, 2000);
	block_task(&blocks[1], 0, 0, "swapper/1");
	inner(&blocks[1], 0, OUTER);
	check(2, 1, "1-");
}

static void frames_join_nothing_from_before_the_end_of_a_gap(void **state)
{
	block_begin(&blocks[0], 0, 1000);
	outer(&blocks[0], 0, 1);
	inner(&blocks[0], 1, OUTER);
	inner(&blocks[0], 20, OUTER);
	outer(&blocks[0], 30, 2);
	inner(&blocks[0], 40, OUTER);
	inner(&blocks[0], 110, OUTER);
	outer(&blocks[0], 120, 3);
	inner(&blocks[0], 130, OUTER);
	block_begin(&blocks[1], 1, 1010);
	block_marker(&blocks[1], 0, "the last");
	blocks[1].head.lost_end = 1;
	blocks[1].head.read_ns = 1100;
	check(2, 1, "1---3");
	check(2, 0, "99999");
}

static void frames_of_a_trigger(void **state)
{
	block_begin(blocks, 0, 1000);
	outer(blocks, 0, 4);
	RECORD(blocks, KFT_REC_TRIGGER, 0, STAMP(1, 0), OUTER + 0x20, 0);
	RECORD(blocks, KFT_REC_STACK, 0, FRAME(TOP + 8, 100));
	check(1, 0, "4");
}

static void frames_forget_old_tasks_and_keep_busy_ones(void **state)
{
	struct kft_event first, stacked, entry;
	struct kept_event kept = { 0 };
	struct source *source;
	struct frames *frames;
	u32 tid;

	block_begin(blocks, 0, 1000);
	outer(blocks, 0, 1);
	inner(blocks, 1, OUTER);
	source = blocks_source(blocks, 1, names);
	frames = frames_new(source);
	event_keep(&kept, source_next(source));
	first = kept.event;
	stacked = *source_next(source);
	frames_add(frames, &first);
	for (tid = 100; tid < 100 + 3 * FRAMES_TASKS; tid++) {
		first.tid = tid;
		frames_add(frames, &first);
		assert_true(frames_entry(frames_add(frames, &stacked), 1, &entry));
	}
	stacked.tid = 100;
	assert_false(frames_entry(frames_add(frames, &stacked), 1, &entry));
	event_forget(&kept);
	frames_free(frames);
	source_close(source);
}

static void frames_that_differ_are_not_folded(void **state)
{
	struct view_options options = { .fold = true };
	int fd = scratch_open();
	struct writer *out = writer_open(fd);
	struct source *source;
	char *text;

	block_begin(blocks, 0, 1000);
	outer(blocks, 0, 1);
	inner(blocks, 1, OUTER);
	inner(blocks, 2, OUTER);
	outer(blocks, 3, 2);
	inner(blocks, 4, OUTER);
	source = blocks_source(blocks, 1, names);
	options.frames = frames_new(source);
	options.selection.narrowed = true;
	assert_int_equal(patterns_add(&options.selection.functions, "inner"), 0);
	view_tree(source, &options, out);
	assert_int_equal(writer_close(out), 0);
	text = scratch_close(fd);
	assert_contains(text,
			"/* 2 times */\n => inner(arg1=0x9)\n => outer(arg1=0x1)\n => top\n");
	assert_contains(text, "<-outer\n => inner(arg1=0x9)\n => outer(arg1=0x2)\n => top\n");
	free(text);
	selection_free(&options.selection);
	frames_free(options.frames);
	source_close(source);
}

/* An entry of @func from the one call site in top(). */
static void from_top(u32 ticks, u16 state, u32 func)
{
	RECORD(blocks, KFT_REC_ENTRY, state, STAMP(ticks, 100), func, TOP + 8, WIDE(ticks));
	RECORD(blocks, KFT_REC_STACK, 0, FRAME(TOP + 8, 0));
}

static u64 calls_outer(u64 address)
{
	return address == TEXT_BASE + TOP + 8 ? TEXT_BASE + OUTER : 0;
}

/* For each stack, the first arguments of the tail callers at @level, and then a '.'. */
static void check_tail_callers(call_target_fn *code, unsigned int level, const char *want)
{
	struct source *source = blocks_source(blocks, 1, names);
	char found[64] = "", *at = found;
	const struct kft_event *event;
	struct frames *frames;
	struct kft_event entry;

	source->call_target = code;
	frames = frames_new(source);
	while ((event = frames_next(frames, source))) {
		for (unsigned int i = 0; frames_tail_caller(event, level, i, &entry); i++)
			*at++ = (char)('0' + kft_word64(entry.args, 0));
		*at++ = '.';
	}
	assert_string_equal(found, want);
	frames_free(frames);
	assert_int_equal(source_close(source), 0);
}

static void tail_callers_need_a_direct_call(void **state)
{
	block_begin(blocks, 0, 1000);
	from_top(1, 0, OUTER);
	from_top(2, 0, TOP);
	from_top(3, 0, SIBLING);
	inner(blocks, 4, SIBLING);
	from_top(5, 0, OUTER);
	from_top(6, 0, OUTER);
	from_top(7, 0, SIBLING);
	check_tail_callers(calls_outer, 0, ".1.21....6.");
	check_tail_callers(calls_outer, 1, "...21....");
	check_tail_callers(NULL, 0, ".......");
}

/* In both cases, a later call of outer() may have gone unrecorded. */
static void tail_callers_need_every_entry_of_the_called_function(void **state)
{
	block_begin(blocks, 0, 1000);
	from_top(1, 0, SIBLING);
	from_top(2, 0, INNER);
	from_top(3, KFT_STATE_CHOSEN, OUTER);
	from_top(4, 0, INNER);
	check_tail_callers(calls_outer, 0, "....");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(frames_take_the_latest_call_and_no_sibling),
		cmocka_unit_test(frames_in_cold_code_join_their_function),
		cmocka_unit_test(frames_follow_a_task_but_not_its_number),
		cmocka_unit_test(frames_keep_idle_tasks_apart),
		cmocka_unit_test(frames_join_nothing_from_before_the_end_of_a_gap),
		cmocka_unit_test(frames_of_a_trigger),
		cmocka_unit_test(frames_forget_old_tasks_and_keep_busy_ones),
		cmocka_unit_test(frames_that_differ_are_not_folded),
		cmocka_unit_test(tail_callers_need_a_direct_call),
		cmocka_unit_test(tail_callers_need_every_entry_of_the_called_function),
	};

	return cmocka_run_group_tests_name("frames", tests, NULL, NULL);
}
