// SPDX-License-Identifier: GPL-2.0
/* After a gap: which parent a call gets, which call gets the time, and what each view shows. */
#include "base/memory.h"
#include "commands/select.h"
#include "tests/blocks.h"
#include "tests/test.h"
#include "views/errors.h"
#include "views/perfetto.h"
#include "views/profile.h"
#include "views/views.h"

enum { A = 0x00, B = 0x10, C = 0x20, D = 0x30, UNTRACED = 0x40, DO_EXIT = 0x50 };

static const char names[] =
	"image 0 vmlinux 0 0 0 -\n"
	"ffffffff81000000 10 t a\nffffffff81000010 10 t b\nffffffff81000020 10 t c\n"
	"ffffffff81000030 10 t d\nffffffff81000040 10 t untraced\nffffffff81000050 10 t do_exit\n";

#define BLOCKS_MAX	2048
#define DEPTH_MAX	8
#define FULL		(1 << KFT_LOST_FULL)

/* The recording, and the task that is adding to it. Times are nanoseconds. */
static struct {
	union block blocks[BLOCKS_MAX];
	size_t count;
	struct { union block *block; u64 lost; u32 tid; } cpus[2];
	struct { u32 func; u64 since; } stack[DEPTH_MAX];
	u32 cpu, tid;
	u16 depth, level;
	u64 now;
	u16 dropping;		/* the causes for which its events are being lost, or 0 */
	struct selection selection;
} trace;

static int begin(void **state)
{
	memset(&trace, 0, sizeof(trace));
	trace.tid = 8;
	return 0;
}

static int end(void **state)
{
	selection_free(&trace.selection);
	return 0;
}

static union block *block_of(u32 cpu)
{
	union block *block = trace.cpus[cpu].block;

	if (!block || block->head.used > KFT_BLOCK_SIZE - 128) {
		assert_true(trace.count < BLOCKS_MAX);
		block = &trace.blocks[trace.count++];
		block_init(block, cpu);
		block->head.lost_start = trace.cpus[cpu].lost;
		block->head.read_ns = FOR_EVER;
		RECORD(block, KFT_REC_CLOCK, 0, STAMP(trace.now, 0), WIDE(trace.now));
		trace.cpus[cpu].block = block;
		trace.cpus[cpu].tid = 0;
	}
	if (trace.cpus[cpu].tid != trace.tid)
		block_task(block, trace.tid, trace.tid, "cat");
	trace.cpus[cpu].tid = trace.tid;
	return block;
}

static void lose(u32 cpu, u16 causes)
{
	union block *block = block_of(cpu);

	trace.cpus[cpu].lost++;
	RECORD(block, KFT_REC_LOST, causes, WIDE(trace.cpus[cpu].lost));
}

static u32 nesting(void)
{
	return (u32)(KFT_CALL_RETURNS | trace.level << KFT_CALL_LEVEL_SHIFT) << 16 | trace.depth;
}

/* Each event comes 10 ns after the last. The argument is when the parent began. */
static void enter_from(u32 func, u32 maker)
{
	u64 parent_ns = trace.depth ? trace.stack[trace.depth - 1].since : 0;

	trace.now += 10;
	if (trace.dropping)
		lose(trace.cpu, trace.dropping);
	else
		RECORD(block_of(trace.cpu), KFT_REC_CALL, 0, STAMP(trace.now, 100 - trace.depth),
		       func, maker + 8, nesting(), WIDE(parent_ns));
	trace.stack[trace.depth].func = func;
	trace.stack[trace.depth++].since = trace.now;
}

static void enter(u32 func)
{
	enter_from(func, trace.depth ? trace.stack[trace.depth - 1].func : UNTRACED);
}

static void leave_with(long result)
{
	trace.now += 10;
	trace.depth--;
	if (trace.dropping)
		lose(trace.cpu, trace.dropping);
	else
		RECORD(block_of(trace.cpu), KFT_REC_EXIT, 0, STAMP(trace.now, 100 - trace.depth),
		       trace.stack[trace.depth].func, nesting(),
		       WIDE(trace.now - trace.stack[trace.depth].since), WIDE(result));
}

static void leave(void)
{
	leave_with(0);
}

static void leaf(u32 func)
{
	enter(func);
	leave();
}

/* The return of the innermost call and the entry of @func are lost on @cpu. */
static void swap_unseen(u32 cpu, u32 func)
{
	u32 home = trace.cpu;

	trace.cpu = cpu;
	trace.dropping = FULL;
	leave();
	enter(func);
	trace.dropping = 0;
	trace.cpu = home;
}

static struct source *source_new(void)
{
	return blocks_source(trace.blocks, trace.count, names);
}

enum view { BY_CALLS, BY_TIME, PROFILE, SLOWEST, TREE, JSON, PERFETTO, ERRORS };

static void write_totals(enum view view, struct source *source, struct writer *out)
{
	struct profile_options options = { .order = PROFILE_NAME };
	struct paths paths = { 0 };

	paths_read(&paths, source, &trace.selection);
	if (view == PROFILE) {
		view_profile(&paths, &options, out);
	} else if (view == SLOWEST) {
		source = source_new();
		view_slowest(&paths, source, paths.funcs.all[0], 1, &options, out);
		source_close(source);
	} else {
		view_folded(&paths, view == BY_TIME, out);
	}
	paths_free(&paths);
}

/* The text lasts until the next call. */
static char *show(enum view view)
{
	struct errors_options errors = { .all = true };
	struct view_options options = { .selection = trace.selection };
	struct source *source = source_new();
	int fd = scratch_open();
	struct perfetto timeline = { .format = &perfetto_json, .out = writer_open(fd),
				     .zero_ns = source_wall_start_ns(source) };
	static char *text;

	if (view == TREE || view == JSON)
		(view == TREE ? view_tree : view_json)(source, &options, timeline.out);
	else if (view == PERFETTO)
		perfetto_add(&timeline, source, &trace.selection);
	else if (view == ERRORS)
		view_errors(source, &errors, timeline.out);
	else
		write_totals(view, source, timeline.out);
	if (view == PERFETTO)
		perfetto_finish(&timeline);
	writer_close(timeline.out);
	selection_rewind(&options.selection);
	conventions_free(&errors.conventions);
	source_close(source);
	free(text);
	text = scratch_close(fd);
	return text;
}

/* The folded paths, but for the line that tells of losses. */
static void check(enum view view, const char *want)
{
	char *text = show(view), *caveat = strstr(text, "[the_") ?: strstr(text, "[calls_");

	if (caveat)
		*caveat = '\0';
	assert_string_equal(text, want);
}

static size_t count_of(const char *text, const char *part)
{
	size_t count = 0, size = strlen(part);

	for (; *text; text++)
		count += *text == *part && !strncmp(text, part, size);
	return count;
}

/* a() calls b(), and then c(), which calls d(). Between b() and c() is a gap. */
static void add_swapped_parent(long result)
{
	enter(A);
	enter(B);
	swap_unseen(0, C);
	enter(D);
	leave_with(result);
	leave();
	leave();
}

static void depth_does_not_prove_a_parent(void **state)
{
	add_swapped_parent(0);
	check(BY_CALLS, "a 1\na;[gap];d 1\na;b 1\n");
	assert_contains(show(BY_CALLS), "calls_under_[gap],_whose_callers_were_not_recorded:_1");
	assert_contains(show(JSON), "\"args\":{\"arg1\":\"0x28\"},\"parent_unknown\":true,\"call\":3}");
	assert_int_equal(count_of(show(JSON), "parent_unknown"), 1);
	assert_contains(show(PERFETTO), "\"ts\":0.039,\"dur\":0.012,\"cat\":\"gap\",\"name\":\"[gap]\"");
}

static void time_in_a_gap_is_not_self_time(void **state)
{
	add_swapped_parent(0);
	check(BY_TIME, "a 20\na;[gap] 40\na;[gap];d 10\n");
	assert_contains(show(PROFILE), "# 3 calls of 3 functions, 70 ns in all\n");
	assert_contains(show(PROFILE), " 0      50 ns      40 ns  57.1% ");
	assert_contains(show(SLOWEST), " 0      50 ns        0      50 ns           0 |   [gap]\n");
}

static void error_stops_at_a_gap_mark(void **state)
{
	add_swapped_parent(-22);
	assert_string_equal(show(ERRORS),
			    "1 x -EINVAL from d, returned to a caller that was not recorded\n"
			    "  a(arg1=0x0)\n    [gap]\n"
			    "      d(arg1=0x28) = -EINVAL /* 0xffffffffffffffea */ (guessed)\n");
}

static void subtree_ends_at_a_gap_mark(void **state)
{
	add_swapped_parent(0);
	assert_int_equal(select_option(&trace.selection, 'g', "b"), 0);
	messages_begin();
	check(BY_CALLS, "a;b 1\n");
	assert_contains(messages_end(), "-g leaves out, since their callers were not recorded: 1");
	assert_int_equal(count_of(show(JSON), "\"func\":\"d\""), 0);
	assert_int_equal(count_of(show(TREE), " d("), 0);
	assert_int_equal(count_of(show(PERFETTO), "\"name\":\"d\""), 0);
	assert_int_equal(select_option(&trace.selection, 'g', "a"), 0);
	check(BY_CALLS, "a 1\na;[gap];d 1\na;b 1\n");
}

static void later_exit_proves_a_parent(void **state)
{
	enter(A);
	enter(B);
	trace.dropping = FULL;
	leaf(C);
	trace.dropping = 0;
	enter_from(D, UNTRACED);
	leave();
	leave();
	leave();
	check(BY_CALLS, "a 1\na;b 1\na;b;d 1\n");
	check(BY_TIME, "a 20\na;b 10\na;b;[gap] 30\na;b;d 10\n");
}

static void same_function_is_not_the_same_call(void **state)
{
	static const u16 causes[] = {
		FULL, FULL | 1 << KFT_LOST_SHED, KFT_GAP_OVERWRITTEN, GAP_DAMAGED,
		1 << KFT_LOST_CAUSES,	/* one that a later module may add */
	};
	size_t i;

	for (i = 0; i < ARRAY_SIZE(causes); i++) {
		begin(state);
		enter(A);
		lose(0, causes[i]);
		leaf(B);
		check(BY_CALLS, "[gap];b 1\na 1\n");
	}
}

static void task_may_visit_the_cpu_with_the_gap(void **state)
{
	enter(A);
	leaf(C);
	swap_unseen(1, A);
	leaf(B);
	leave();
	check(BY_CALLS, "[gap];b 1\na 1\na;c 1\n");
}

static void return_address_outweighs_a_gap_elsewhere(void **state)
{
	lose(1, FULL);
	enter(A);
	leaf(B);
	enter_from(C, UNTRACED);
	leave();
	leaf(D);
	check(BY_CALLS, "[gap];c 1\na 1\na;b 1\na;d 1\n");
}

static void losses_in_interrupts_spare_the_trees(void **state)
{
	enter(A);
	lose(0, 1 << KFT_LOST_SHED | 1 << KFT_LOST_NESTED | 1 << KFT_LOST_SUSPEND);
	enter_from(B, UNTRACED);
	lose(0, 1 << KFT_LOST_MISSED);
	leaf(C);
	trace.depth = 0;
	trace.level = 2;
	enter(D);
	lose(0, 1 << KFT_LOST_SHED);
	leaf(C);
	check(BY_CALLS, "a 1\na;b 1\na;b;c 1\nd 1\nd;c 1\n");
}

static void trace_may_begin_inside_calls(void **state)
{
	trace.depth = 2;
	leaf(C);
	leave();
	leaf(B);
	leave();
	leaf(A);
	check(BY_CALLS, "[gap];b 1\n[gap];c 1\na 1\n");
}

static void exit_beyond_the_lookahead_still_times_its_call(void **state)
{
	size_t i;

	enter(A);
	lose(0, FULL);
	leaf(B);
	trace.tid++;
	for (trace.depth = 0, i = 0; i < LOOKAHEAD_EVENTS / 2; i++)
		leaf(C);
	trace.tid--;
	trace.depth = 1;
	trace.stack[0].func = A;
	trace.stack[0].since = 10;
	leave();
	check(BY_CALLS, "[gap];b 1\na 1\nc 32768\n");
	check(BY_TIME, "[gap];b 10\na;[gap] 655380\nc 327680\n");
	assert_contains(show(PROFILE), " 1  655.39 us       0 ns ");
}

static void check_parent(struct calls *calls, struct track *track, struct call *call)
{
	if (call->is_gap_mark)
		return;
	if (!call->parent)
		assert_int_equal(call->entry.args[0], 0);
	else if (!call->parent->is_gap_mark)
		assert_int_equal(call->entry.args[0], call->parent->entry.event.ns);
}

/* One task moves between two CPUs, each of which loses runs of events. */
static void random_losses_invent_no_parent(void **state)
{
	static const struct calls_ops ops = { .begin = check_parent };
	struct calls calls = { .ops = &ops };
	struct paths paths = { 0 };
	struct source *source;
	u64 recorded = 1, i;

	srandom(1);
	enter(A);
	for (i = 0; i < 50000; i++) {
		if (!(random() % 40))
			trace.dropping = trace.dropping ? 0 : FULL;
		else if (!trace.dropping && !(random() % 20))
			trace.cpu ^= 1;
		if (trace.depth > 1 && (trace.depth == DEPTH_MAX || random() & 1)) {
			leave();
			continue;
		}
		recorded += !trace.dropping;
		enter_from(0x10 * (u32)(random() % 4), UNTRACED);
	}
	for (trace.dropping = 0; trace.depth;)
		leave();
	calls.ahead.source = source_new();
	calls_read(&calls);
	source_close(calls.ahead.source);

	source = source_new();
	paths_read(&paths, source, &trace.selection);
	assert_int_equal(paths.root.calls_within, recorded);
	assert_int_equal(paths.root.ns_within, trace.now - 10);
	assert_in_range(paths.losses.unplaced, 1, recorded / 2);
	source_close(source);
	paths_free(&paths);
}

static void any_order_of_events_is_counted(void **state)
{
	size_t recorded = 0, i;
	enum view view;

	srandom(1);
	enter(A);
	leave();
	for (i = 0; i < 5000; i++) {
		trace.tid = 1 + (u32)random() % 2;
		trace.cpu = (u32)random() % 2;
		if (!(random() % 4))
			trace.depth = (u16)(random() % DEPTH_MAX);
		if (!(random() % 8))
			lose(trace.cpu, (u16)(1 << random() % KFT_LOST_CAUSES));
		if (trace.depth && (trace.depth == DEPTH_MAX || random() & 1)) {
			leave_with(-(random() % 3));
		} else {
			enter(0x10 * (u32)(random() % 4));
			recorded++;
		}
	}
	messages_begin();
	for (view = BY_CALLS; view <= ERRORS; view++)
		assert_true(count_of(show(view), view == JSON ? "parent_unknown" : GAP_MARK) ||
			    view == SLOWEST);
	messages_end();
	assert_int_equal(strtoul(show(PROFILE) + 2, NULL, 10), 1 + recorded);
	assert_int_equal(count_of(show(TREE), "(arg1="), 1 + recorded);
	assert_int_equal(count_of(show(PERFETTO), "\"caller\""), 1 + recorded);
}

/* Task 1 sleeps in a(b()) while others are left in @func, and then calls c(). */
static void add_crowd(u32 func)
{
	trace.tid = 1;
	enter(A);
	enter(B);
	for (trace.tid = 2; trace.tid < 2 + TRACKS_MAX; trace.tid++) {
		trace.depth = 0;
		enter(func);
	}
	trace.tid = 1;
	trace.depth = 2;
	leaf(C);
}

static void exited_tasks_are_forgotten_first(void **state)
{
	add_crowd(DO_EXIT);
	check(BY_CALLS, "a 1\na;b 1\na;b;c 1\ndo_exit 32768\n");
	assert_null(strstr(show(BY_CALLS), "given_up"));
	assert_int_equal(count_of(show(PERFETTO), "\"thread_name\""), 1 + TRACKS_MAX);
}

static void forgotten_task_comes_back_under_a_gap_mark(void **state)
{
	add_crowd(D);
	check(BY_CALLS, "[gap];c 1\na 1\na;b 1\nd 32768\n");
	assert_contains(show(BY_CALLS), "given_up,_since_too_many_were_inside_calls:_8192");
	assert_int_equal(count_of(show(TREE), "no return recorded"), 2 + TRACKS_MAX);
}

#define TEST(name)	cmocka_unit_test_setup_teardown(name, begin, end)

int main(void)
{
	const struct CMUnitTest tests[] = {
		TEST(depth_does_not_prove_a_parent),
		TEST(time_in_a_gap_is_not_self_time),
		TEST(error_stops_at_a_gap_mark),
		TEST(subtree_ends_at_a_gap_mark),
		TEST(later_exit_proves_a_parent),
		TEST(same_function_is_not_the_same_call),
		TEST(task_may_visit_the_cpu_with_the_gap),
		TEST(return_address_outweighs_a_gap_elsewhere),
		TEST(losses_in_interrupts_spare_the_trees),
		TEST(trace_may_begin_inside_calls),
		TEST(exit_beyond_the_lookahead_still_times_its_call),
		TEST(random_losses_invent_no_parent),
		TEST(any_order_of_events_is_counted),
		TEST(exited_tasks_are_forgotten_first),
		TEST(forgotten_task_comes_back_under_a_gap_mark),
	};

	return cmocka_run_group_tests_name("gaps", tests, NULL, NULL);
}
