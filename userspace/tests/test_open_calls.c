// SPDX-License-Identifier: GPL-2.0
/* Which calls count as open, with and without the module's list, and how that joins the events. */
#include "base/memory.h"
#include "tests/blocks.h"
#include "tests/test.h"
#include "views/open_calls.h"

enum { A = 0x00, B = 0x10, C = 0x20 };

static const char names[] =
	"image 0 vmlinux 0 0 0 -\n"
	"ffffffff81000000 10 t a\nffffffff81000010 10 t b\nffffffff81000020 10 t c\n";

#define UNCERTAIN " [uncertain: its return may be in a gap or a pause]\n"

static union block ring, list;

static int begin(void **state)
{
	block_begin(&ring, 0, 1000);
	list.head.used = 0;
	return 0;
}

static void begin_list(u64 since_ns, u64 until_ns)
{
	block_init(&list, 0);
	RECORD(&list, KFT_REC_LISTING, 0, WIDE(since_ns), WIDE(until_ns));
	RECORD(&list, KFT_REC_CLOCK, 0, STAMP(0, 0), WIDE(1000));
	block_task(&list, 8, 7, "cat");
}

static void call(u32 ticks, u32 func, u16 depth, u64 arg)
{
	block_call(&ring, ticks, func, depth, KFT_CALL_RETURNS, arg);
}

static void listed(u32 ticks, u32 func, u16 depth, u64 arg, u16 flags)
{
	block_call(&list, ticks, func, depth, KFT_CALL_RETURNS, arg);
	RECORD(&list, KFT_REC_OPEN, KFT_CALL_OPEN | flags, 0);
}

static struct source *open_source(void)
{
	struct source *source = blocks_source(&ring, 1, names);

	source->info.graph = true;
	if (list.head.used)
		assert_true(open_list_add(&source->open, &list, list.head.used));
	open_list_join(source);
	return source;
}

enum view { OPEN_TEXT, OPEN_JSON, TREE };

static char *print(enum view view, struct view_options options)
{
	struct source *source = open_source();
	int fd = scratch_open();
	struct writer *out = writer_open(fd);

	if (view == TREE)
		view_tree(source, &options, out);
	else
		view_open(source, &options, view == OPEN_JSON, out);
	writer_close(out);
	assert_int_equal(source_close(source), 0);
	return scratch_close(fd);
}

static void assert_open(const char *wanted)
{
	char *text __free(free) = print(OPEN_TEXT, (struct view_options){ 0 });

	assert_string_equal(strstr(text, "CALL\n") ? strstr(text, "CALL\n") + 5 : "", wanted);
}

static void overwritten_entries_come_from_the_list(void **state)
{
	char *tree __free(free) = NULL;

	ring.head.overwritten = 5;
	call(500, C, 2, 3);
	block_exit(&ring, 510, C, 2, 500, 0);
	begin_list(0, 3000);
	listed(10, A, 0, 1, 0);
	listed(20, B, 1, 2, KFT_CALL_OVER | KFT_CALL_NO_VALUES);
	assert_open("   1.99 us  cat-8                    a(arg1=0x1) <-a\n"
		    "   1.98 us  cat-8                      b(arg1=0x2) <-a [fetched values lost] [returned since]\n");
	/* The list proves that they are the parents of a call after the gap. */
	tree = print(TREE, (struct view_options){ 0 });
	assert_contains(tree, "|      c(arg1=0x3)");
	assert_null(strstr(tree, GAP_MARK));
}

static void a_narrow_list_names_each_task_once(void **state)
{
	char *text __free(free) = NULL;

	begin_list(0, 3000);
	listed(10, A, 0, 1, 0);
	listed(20, B, 1, 2, 0);
	text = print(OPEN_TEXT, (struct view_options){ .width = 80 });
	assert_contains(text, "# OPEN FOR  CALL\n# cat-8:\n"
			"   1.99 us  a(arg1=0x1) <-a\n"
			"   1.98 us   b(arg1=0x2) <-a\n");
}

static size_t count_entries(void)
{
	struct source *source = open_source();
	const struct kft_event *event;
	size_t count = 0;

	while ((event = source_next(source))) {
		assert_true(event->call & KFT_CALL_OPEN);
		count++;
	}
	source_close(source);
	return count;
}

static void entry_in_both_comes_once(void **state)
{
	/* Rounding can put the ring's entry on either side of the list's. */
	for (u64 ns = 999; ns <= 1001; ns++) {
		block_begin(&ring, 0, ns);
		call(10, A, 0, 1);
		begin_list(0, 3000);
		listed(10, A, 0, 1, 0);
		assert_int_equal(count_entries(), 1);
	}
}

static void earlier_call_with_the_same_stamp_is_another(void **state)
{
	char *json __free(free) = NULL;

	call(10, A, 0, 1);
	block_exit(&ring, 20, A, 0, 10, 0);
	begin_list(0, 2000000);
	RECORD(&list, KFT_REC_CLOCK, 0, STAMP(0, 0), WIDE(1000 + (1 << KFT_TICK_BITS)));
	listed(10, A, 0, 2, 0);
	json = print(OPEN_JSON, (struct view_options){ 0 });
	assert_contains(json, "\"args\":{\"arg1\":\"0x2\"},\"call\":2,\"open_ns\":950414}");
	assert_null(strstr(json, "\"0x1\""));
}

static void unlisted_call_is_over(void **state)
{
	call(10, A, 0, 1);
	begin_list(0, 3000);
	assert_open("");
}

static void call_before_the_list_began_is_uncertain(void **state)
{
	call(10, A, 0, 1);
	begin_list(2000, 3000);
	assert_open("   1.99 us  cat-8                    a(arg1=0x1) <-a" UNCERTAIN);
}

static void without_a_list_a_gap_or_a_pause_makes_doubt(void **state)
{
	static const char doubted[] = "     90 ns  cat-8                    a(arg1=0x1) <-a" UNCERTAIN;
	union block plain;

	call(10, A, 0, 1);
	plain = ring;
	block_marker(&ring, 100, "end");
	assert_open("     90 ns  cat-8                    a(arg1=0x1) <-a\n");
	ring = plain;
	RECORD(&ring, KFT_REC_LOST, 1 << KFT_LOST_FULL, WIDE(1));
	block_marker(&ring, 100, "end");
	assert_open(doubted);
	ring = plain;
	RECORD(&ring, KFT_REC_CLOCK, 2, STAMP(0, 0), WIDE(1000));
	block_marker(&ring, 100, "end");
	assert_open(doubted);
}

static void duration_selects_by_age(void **state)
{
	char *text __free(free) = NULL;
	struct view_options options = { .selection = { .by_duration = true, .slower_ns = 1500 } };

	begin_list(0, 3000);
	listed(10, A, 0, 1, 0);
	listed(900, B, 1, 2, 0);
	text = print(OPEN_TEXT, options);
	assert_contains(text, "# 1 call was open");
	assert_contains(text, " a(");
}

static void block_without_a_listing_is_refused(void **state)
{
	struct open_list open = { 0 };

	assert_false(open_list_add(&open, &ring, ring.head.used));
	begin_list(0, 1);
	list.head.used = sizeof(list.head) + 8;
	assert_false(open_list_add(&open, &list, list.head.used));
	assert_int_equal(open.blocks.size, 0);
}

#define TEST(name) cmocka_unit_test_setup(name, begin)

int main(void)
{
	const struct CMUnitTest tests[] = {
		TEST(overwritten_entries_come_from_the_list),
		TEST(a_narrow_list_names_each_task_once),
		TEST(entry_in_both_comes_once),
		TEST(earlier_call_with_the_same_stamp_is_another),
		TEST(unlisted_call_is_over),
		TEST(call_before_the_list_began_is_uncertain),
		TEST(without_a_list_a_gap_or_a_pause_makes_doubt),
		TEST(duration_selects_by_age),
		TEST(block_without_a_listing_is_refused),
	};

	return cmocka_run_group_tests_name("open_calls", tests, NULL, NULL);
}
