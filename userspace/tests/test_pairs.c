// SPDX-License-Identifier: GPL-2.0
/* "profile --pair": which release belongs to which take, and when that is in doubt. */
#include "commands/select.h"
#include "tests/blocks.h"
#include "tests/test.h"
#include "tests/types.h"
#include "views/pairs.h"

#define ALLOCS	"alloc*:$retval => free*:p"
#define LOCKS	"lock:p => unlock:p"

enum { TOP, ALLOC, ALLOC_NODE, FREE, FREE_ANY, LOCK, UNLOCK, TRYLOCK };

static const char names[] = "image 0 vmlinux 0 0 0 -\n"
	"ffffffff81000000 10 t top\nffffffff81000010 10 t alloc\nffffffff81000020 10 t alloc_node\n"
	"ffffffff81000030 10 t free\nffffffff81000040 10 t free_any\nffffffff81000050 10 t lock\n"
	"ffffffff81000060 10 t unlock\nffffffff81000070 10 t trylock\n";

static const struct type t_void = { .kind = TYPE_VOID };
static const struct type t_int = INTEGER("int", 4, true), t_pointer = POINTER(&t_void);
static const struct piece argument = { .source = PIECE_ARGUMENT, .size = 8 };
static const struct piece word = { .source = PIECE_RETVAL, .size = 4 };
static const struct piece wide = { .source = PIECE_RETVAL, .size = 8 };
static const struct slot p = { "p", &t_pointer, &argument, 1, NULL };
static const struct signature gives_pointer = {
	&p, 1, .result = { NULL, &t_pointer, &wide, 1, NULL },
};
static const struct signature gives_int = { &p, 1, .result = { NULL, &t_int, &word, 1, NULL } };

/* Each event comes 10 ns after the last. */
static struct {
	struct kft_event events[4096];
	u64 args[4096];
	size_t count;
	const struct kft_event *open[4][8];	/* for each task */
	u16 depth[4];
	u32 tid, site;
	u16 epoch;
	bool flat, untyped;
	u64 until_ns;
	struct profile_options options;
} trace;

static const char *text, *messages;

static const struct signature *function(struct signatures *self, const struct symbol *symbol)
{
	return strncmp(symbol->name, "alloc", strlen("alloc")) ? &gives_int : &gives_pointer;
}

static void release(struct signatures *self)
{
}

static struct kft_event *add(u16 type)
{
	struct kft_event *event = &trace.events[trace.count++];

	assert_true(trace.count < ARRAY_SIZE(trace.events));
	*event = (struct kft_event){ .type = type, .ns = 10 * trace.count, .tid = trace.tid,
				     .pid = trace.tid, .epoch = trace.epoch, .comm = "cat" };
	return event;
}

static void enter(u32 func, u64 arg)
{
	struct kft_event *entry = add(trace.flat ? KFT_REC_ENTRY : KFT_REC_CALL);

	trace.args[trace.count] = arg;
	entry->args = (const u8 *)&trace.args[trace.count];
	entry->nr_args = 1;
	entry->func = TEXT_BASE + 16 * func;
	entry->caller = TEXT_BASE + trace.site;
	if (trace.flat)
		return;
	entry->call = KFT_CALL_RETURNS;
	entry->stamp = (u32)trace.count;
	entry->depth = trace.depth[trace.tid]++;
	trace.open[trace.tid][entry->depth] = entry;
}

static void leave(u64 retval)
{
	const struct kft_event *entry = trace.open[trace.tid][--trace.depth[trace.tid]];
	struct kft_event *exit = add(KFT_REC_EXIT);

	exit->func = entry->func;
	exit->stamp = entry->stamp;
	exit->depth = entry->depth;
	exit->duration_ns = exit->ns - entry->ns;
	exit->retval = retval;
}

static void call(u32 tid, u32 func, u64 arg, u64 retval)
{
	trace.tid = tid;
	enter(func, arg);
	if (!trace.flat)
		leave(retval);
}

static void gap(void)
{
	struct kft_event *lost = add(KFT_REC_LOST);

	lost->count = 1;
	lost->causes = 1 << KFT_LOST_FULL;
	lost->until_ns = lost->ns + 5;
}

/* Runs the view for @pair and, unless it is NULL, @another. */
static int run(const char *pair, const char *another)
{
	static struct signatures signatures = { .function = function, .release = release };
	struct source *source = blocks_source(NULL, 0, names);
	struct writer *out = writer_open(scratch_open());
	struct pairs pairs = { 0 };
	int fd = out->fd, result;

	source->signatures = trace.untyped ? NULL : &signatures;
	source->open.listing.until_ns = trace.until_ns;
	source->info.graph = !trace.flat;
	events_add_stream(source, trace.events, trace.count);
	messages_begin();
	result = pairs_add_option(&pairs, pair) ?:
		 (another ? pairs_add_option(&pairs, another) : 0) ?:
		 view_pairs(&pairs, source, &trace.options, out);
	messages = messages_end();
	pairs_free(&pairs);
	source_close(source);
	writer_close(out);
	free((char *)text);
	text = scratch_close(fd);
	return result;
}

static void assert_shows(const char *pair, bool json, const char *part)
{
	trace.options.json = json;
	assert_int_equal(run(pair, NULL), 0);
	assert_contains(text, part);
}

static int reset(void **state)
{
	selection_free(&trace.options.selection);
	memset(&trace, 0, sizeof(trace));
	trace.tid = 1;
	trace.site = 4;
	return 0;
}

static void a_leftover_has_its_arguments_and_callers(void **state)
{
	enter(TOP, 0x77);
	call(1, ALLOC, 0x40, 0x1000);
	trace.site = 8;
	call(1, ALLOC, 0x80, 0x2000);
	leave(0);
	call(2, FREE, 0x1000, 0);
	assert_shows(ALLOCS, false, "# 1 pair, 1 left over\n");
	assert_contains(text, "        1       0      40 ns      40 ns      40 ns      40 ns      40 ns      10 ns  alloc <-top+0x4\n");
	assert_contains(text, "\n1 left over: alloc <-top+0x8\n"
			"  0x2000: alloc(p=0x80), by cat-1 at 0.000000040s, held 30 ns\n"
			" => alloc(p=0x80)\n => top(p=0x77)\n");
	assert_shows(ALLOCS, true, "\"value\":\"0x2000\",\"held_ns\":30,\"uncertain\":false,");
}

static void a_leftover_is_held_until_recording_stops(void **state)
{
	call(1, LOCK, 0x1000, 0);
	trace.until_ns = 10000000020;
	assert_int_equal(select_option(&trace.options.selection, SELECT_SLOWER, "1s"), 0);
	assert_shows(LOCKS, true, "\"held_ns\":10000000000,");
}

static void an_untyped_zero_needs_a_cast(void **state)
{
	trace.untyped = true;
	call(1, ALLOC, 1, 0);
	call(1, FREE, 0, 0);
	assert_shows("alloc:$retval => free:arg1", false, "# 0 pairs, 0 left over, 1 failed\n");
	assert_contains(messages, "is read as NULL: 1\n");
	assert_shows("alloc:(int)$retval => free:(int)arg1", false, "# 1 pair, 0 left over\n");
	assert_null(strstr(messages, "NULL"));
}

static void failures_take_nothing(void **state)
{
	call(1, ALLOC, 1, 0);
	call(1, ALLOC, 1, (u64)-ENOMEM);
	call(1, FREE, 0, 0);
	call(1, LOCK, 0x1000, (u64)-EINTR);
	enter(LOCK, 0x1000);
	assert_shows(ALLOCS, false, "# 0 pairs, 0 left over, 2 failed\n");
	assert_string_equal(messages, "");
	assert_shows(LOCKS, false, "# 0 pairs, 0 left over, 1 failed, 1 not yet returned\n");
}

static void a_wait_is_no_hold(void **state)
{
	call(1, LOCK, 0x1000, 0);
	trace.tid = 2;
	enter(LOCK, 0x1000);
	call(1, UNLOCK, 0x1000, 0);
	trace.tid = 2;
	leave(0);
	call(2, UNLOCK, 0x1000, 0);
	assert_shows(LOCKS, true, "\"count\":2,\"timed\":2,\"early\":0,\"total_ns\":30,");
	assert_contains(text, "\"max_ns\":20,\"mean_wait_ns\":20,\"leftovers\":0,");
}

static void a_release_can_overtake_the_return(void **state)
{
	enter(LOCK, 0x1000);
	call(2, UNLOCK, 0x1000, 0);
	trace.tid = 1;
	leave(0);
	assert_shows(LOCKS, true, "\"count\":1,\"timed\":1,\"early\":1,\"total_ns\":0,");
	/* A second release shows that the first was of a hold from before the recording. */
	call(1, UNLOCK, 0x1000, 0);
	assert_shows(LOCKS, true, "\"count\":1,\"timed\":1,\"early\":0,\"total_ns\":10,");
	assert_contains(text, "\"tid\":2,\"comm\":\"cat\",\"flags\":\".....\",\"side\":\"right\"");
}

static void each_task_releases_its_own(void **state)
{
	call(1, LOCK, 0x1000, 0);
	call(2, LOCK, 0x1000, 0);
	call(1, UNLOCK, 0x1000, 0);
	assert_shows(LOCKS, false, "by cat-2 at 0.000000030s, held 20 ns\n");
}

static void a_value_that_is_taken_again_is_in_doubt(void **state)
{
	call(1, ALLOC, 1, 0x1000);
	call(1, ALLOC, 2, 0x1000);
	call(1, FREE, 0x1000, 0);
	assert_shows(ALLOCS, false, "alloc(p=0x1), by cat-1 at 0.000000010s, held 40 ns; "
		     "uncertain: it was taken again\n");
}

static void wrappers_count_once(void **state)
{
	enter(ALLOC, 1);
	call(1, ALLOC_NODE, 1, 0x1000);
	leave(0x1000);
	enter(FREE_ANY, 0x1000);
	call(1, FREE, 0x1000, 0);
	leave(0);
	assert_shows(ALLOCS, false, "# 1 pair, 0 left over\n");
	assert_contains(text, "  alloc <-top+0x4\n");
	call(1, FREE, 0x1000, 0);
	assert_shows(ALLOCS, false, "\n1 released but not seen taken: free <-top+0x4\n");
}

static void conditions_and_several_pairs(void **state)
{
	call(1, TRYLOCK, 0x1000, 1);
	call(2, TRYLOCK, 0x1000, 0);
	call(1, UNLOCK, 0x1000, 0);
	call(2, LOCK, 0x1000, 0);
	call(2, UNLOCK, 0x1000, 0);
	assert_int_equal(run(LOCKS, "trylock:p if $retval != 0 => unlock:p"), 0);
	assert_contains(text, "# 2 pairs, 0 left over\n");
}

static void gaps_and_pauses_cast_doubt_only_on_what_they_touch(void **state)
{
	call(1, ALLOC, 1, 0x1000);
	call(1, ALLOC, 2, 0x2000);
	gap();
	call(1, FREE, 0x1000, 0);
	call(1, FREE, 0x9000, 0);
	call(1, ALLOC, 3, 0x3000);
	trace.epoch = 2;
	call(1, ALLOC, 4, 0x4000);
	assert_shows(ALLOCS, false, "# 1 pair, 3 left over (2 uncertain), 1 released but not seen taken\n");
	assert_contains(text, "-  alloc <-top+0x4  (1 not timed)\n");
	assert_contains(text, "held 90 ns; uncertain: events were lost, tracing was paused or changed\n");
	assert_contains(text, "held 20 ns; uncertain: tracing was paused or changed\n");
	assert_contains(text, "held 0 ns\n");
	assert_contains(text, "free(p=0x9000), by cat-1 at 0.000000080s; uncertain: events were lost\n");
}

static void a_selection_makes_no_leftovers(void **state)
{
	call(1, ALLOC, 1, 0x1000);
	call(2, ALLOC, 1, 0x2000);
	call(2, ALLOC, 1, 0x3000);
	call(2, FREE, 0x1000, 0);
	call(1, FREE, 0x2000, 0);
	assert_int_equal(select_option(&trace.options.selection, 'P', "1"), 0);
	assert_shows(ALLOCS, false, "# 1 pair, 0 left over\n# the longest hold is 50 ns, by cat-1");
	assert_int_equal(select_option(&trace.options.selection, SELECT_SLOWER, "50ns"), 0);
	assert_shows(ALLOCS, false, "# 0 pairs, 0 left over\n");
}

static void nor_does_leaving_calls_out(void **state)
{
	for (int flat = false; flat <= true; flat++) {
		reset(state);
		trace.flat = flat;
		for (u64 lock = 0x1000; lock <= 0x2000; lock += 0x1000) {
			call(1, LOCK, lock, 0);
			call(1, UNLOCK, lock, 0);
		}
		assert_int_equal(select_option(&trace.options.selection, SELECT_IF, "lock:p == 0x1000"), 0);
		assert_shows(LOCKS, false, "# 1 pair, 0 left over\n");
		assert_int_equal(select_option(&trace.options.selection, 'n', "unlock"), 0);
		assert_shows(LOCKS, false, "# 1 pair, 0 left over\n");
	}
}

static void a_flat_recording_has_no_results(void **state)
{
	trace.flat = true;
	call(1, LOCK, 0x1000, 0);
	call(1, ALLOC, 1, 0x2000);
	call(1, UNLOCK, 0x1000, 0);
	call(1, FREE, 0x2000, 0);
	assert_shows(LOCKS, false, "# the longest hold is 20 ns");
	assert_int_equal(run(ALLOCS, NULL), -1);
	assert_contains(messages, "--graph");
}

static u64 sum_of(const char *key)
{
	const char *found = strstr(strstr(text, "\"type\":\"pairs\""), key);

	return strtoull(found + strlen(key) + strlen("\":"), NULL, 10);
}

/* Whatever the order, each take and each release is counted once. */
static void nothing_is_lost_among_random_calls(void **state)
{
	unsigned int calls[2] = { 0 }, seed = 1;

	while (trace.count < 4000) {
		bool takes = rand_r(&seed) % 2;

		trace.tid = 1 + rand_r(&seed) % 3;
		if (trace.depth[trace.tid]) {
			leave(rand_r(&seed) % 8 ? 0 : (u64)-EINTR);
			continue;
		}
		enter(takes ? LOCK : UNLOCK, 0x1000 * (1 + rand_r(&seed) % 40));
		calls[takes]++;
	}
	assert_shows(LOCKS, true, "\"type\":\"pairs\"");
	assert_true(sum_of("count") && sum_of("leftovers") && sum_of("unmatched_releases"));
	assert_int_equal(sum_of("count") + sum_of("leftovers") + sum_of("failed") + sum_of("open"),
			 calls[true]);
	assert_int_equal(sum_of("count") + sum_of("unmatched_releases"), calls[false]);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test_setup(a_leftover_has_its_arguments_and_callers, reset),
		cmocka_unit_test_setup(a_leftover_is_held_until_recording_stops, reset),
		cmocka_unit_test_setup(an_untyped_zero_needs_a_cast, reset),
		cmocka_unit_test_setup(failures_take_nothing, reset),
		cmocka_unit_test_setup(a_wait_is_no_hold, reset),
		cmocka_unit_test_setup(a_release_can_overtake_the_return, reset),
		cmocka_unit_test_setup(each_task_releases_its_own, reset),
		cmocka_unit_test_setup(a_value_that_is_taken_again_is_in_doubt, reset),
		cmocka_unit_test_setup(wrappers_count_once, reset),
		cmocka_unit_test_setup(conditions_and_several_pairs, reset),
		cmocka_unit_test_setup(gaps_and_pauses_cast_doubt_only_on_what_they_touch, reset),
		cmocka_unit_test_setup(a_selection_makes_no_leftovers, reset),
		cmocka_unit_test_setup(nor_does_leaving_calls_out, reset),
		cmocka_unit_test_setup(a_flat_recording_has_no_results, reset),
		cmocka_unit_test_setup(nothing_is_lost_among_random_calls, reset),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
