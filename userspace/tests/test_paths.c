// SPDX-License-Identifier: GPL-2.0
/* The totals that every summary view reads. */
#include "commands/select.h"
#include "tests/blocks.h"
#include "tests/test.h"
#include "views/totals.h"

enum { A = 0x00, B = 0x10, C = 0x20, OTHER_C = 0x30 };

static const char names[] =
	"image 0 vmlinux 0 0 0 -\n"
	"ffffffff81000000 10 t a\n"
	"ffffffff81000010 10 t b\n"
	"ffffffff81000020 10 t c\n"
	"ffffffff81000030 10 t c\n";

static union block block;
static struct paths paths;

static int begin(void **state)
{
	block_begin(&block, 0, 1000);
	return 0;
}

static int end(void **state)
{
	paths_free(&paths);
	return 0;
}

static void enter(u32 ticks, u32 func, u16 depth)
{
	block_call(&block, ticks, func, depth, KFT_CALL_RETURNS, 0);
}

static void leave(u32 ticks, u32 func, u16 depth, u32 since)
{
	block_exit(&block, ticks, func, depth, since, 0);
}

static void add_up(int option, const char *value)
{
	struct source *source = blocks_source(&block, 1, names);
	struct selection selection = { 0 };

	if (option)
		assert_int_equal(select_option(&selection, option, value), 0);
	paths_read(&paths, source, &selection);
	source_close(source);
	selection_free(&selection);
}

static void check(const char *label, u64 calls, u64 total_ns, u64 self_ns)
{
	const struct edge *edge;
	size_t i = 0;

	while (i < paths.funcs.count && strcmp(paths.funcs.all[i]->label, label))
		i++;
	assert_true(i < paths.funcs.count);
	assert_int_equal(paths.funcs.all[i]->calls, calls);
	assert_int_equal(paths.funcs.all[i]->total_ns, total_ns);
	assert_int_equal(paths.funcs.all[i]->self_ns, self_ns);
	for (edge = paths.funcs.all[i]->callers; edge; edge = edge->next_caller) {
		calls -= edge->calls;
		total_ns -= edge->total_ns;
	}
	assert_int_equal(calls | total_ns, 0);
}

/* a(100) calls b(70), which calls a(40), which calls c(10). */
static void add_recursion(void)
{
	enter(0, A, 0);
	enter(10, B, 1);
	enter(20, A, 2);
	enter(30, C, 3);
	leave(40, C, 3, 30);
	leave(60, A, 2, 20);
	leave(80, B, 1, 10);
	leave(100, A, 0, 0);
}

static void recursion_counts_once(void **state)
{
	add_recursion();
	add_up(0, NULL);
	check("a", 2, 100, 60);
	check("b", 1, 70, 30);
	check("c", 1, 10, 10);
	assert_int_equal(paths.root.ns_within, 100);
	assert_int_equal(paths.root.calls_within, 4);
	assert_null(losses_caveat(&paths.losses));
}

static void shallow_totals_are_the_same(void **state)
{
	add_recursion();
	paths.shallow = true;
	add_up(0, NULL);
	check("a", 2, 100, 60);
	check("b", 1, 70, 30);
	assert_int_equal(paths.count, 3);
	assert_int_equal(paths.root.ns_within, 100);
}

static void selecting_leaves_self_time_alone(void **state)
{
	add_recursion();
	add_up('l', "b");
	assert_true(paths.losses.unselected_time);
	assert_int_equal(paths.root.children->children->total_ns, 70);
	check("a", 0, 0, 0);
	check("b", 1, 70, 30);
}

static void inner_call_counts_if_the_outer_is_not_selected(void **state)
{
	add_recursion();
	add_up(SELECT_FROM, "15ns");
	assert_false(paths.losses.unselected_time);
	check("a", 1, 40, 30);
}

static void time_passes_through_a_call_without_a_return(void **state)
{
	char *caveat;

	enter(0, A, 0);
	enter(10, B, 1);
	enter(20, C, 2);
	leave(50, C, 2, 20);
	leave(100, A, 0, 0);
	add_up(0, NULL);
	check("a", 1, 100, 70);
	check("b", 1, 30, 0);
	caveat = losses_caveat(&paths.losses);
	assert_string_equal(caveat, "calls with no recorded return, and so no duration: 1");
	free(caveat);
}

static void namesakes_stay_apart_across_recordings(void **state)
{
	enter(0, C, 0);
	leave(10, C, 0, 0);
	enter(20, OTHER_C, 0);
	leave(50, OTHER_C, 0, 20);
	add_up(0, NULL);
	block_begin(&block, 0, 1000);
	enter(20, OTHER_C, 0);
	leave(50, OTHER_C, 0, 20);
	add_up(0, NULL);
	check("c", 1, 10, 10);
	check("c#2", 2, 60, 60);
}

static void flat_entry_follows_its_stack(void **state)
{
	const struct path *path;

	RECORD(&block, KFT_REC_ENTRY, 0, STAMP(0, 0), C, B + 8);
	RECORD(&block, KFT_REC_STACK, 0, FRAME(B + 8, 0), FRAME(A + 8, 1));
	add_up(0, NULL);
	assert_false(paths.timed);
	path = path_next(&paths.root);
	assert_string_equal(path->func->label, "a");
	path = path_next(path_next(path));
	assert_int_equal(path->calls, 1);
	assert_string_equal(path->func->callers->from->label, "b");
	assert_int_equal(path->func->callers->sites->offset, 8);
	assert_null(path_next(path));
}

static void percentiles_are_exact_or_near(void **state)
{
	struct histogram histogram = { 0 };
	u64 i;

	for (i = 100; i; i--)
		histogram_add(&histogram, i * 1001);
	assert_int_equal(histogram_percentile(&histogram, 50), 50050);
	assert_int_equal(histogram_percentile(&histogram, 99), 99099);
	assert_int_equal(histogram_octave(&histogram, 10), 1);
	for (i = 101; i <= 100000; i++)
		histogram_add(&histogram, i * 1001);
	assert_in_range(histogram_percentile(&histogram, 50), 50050000 - 400400, 50050000 + 400400);
	assert_int_equal(histogram_percentile(&histogram, 100), 100100000);
	assert_int_equal(histogram_octave(&histogram, 20), 2095 - 1047);
	histogram_free(&histogram);

	for (i = 0; i < 1000; i++)
		histogram_add(&histogram, i % 100);
	assert_int_equal(histogram_percentile(&histogram, 1), 0);
	assert_int_equal(histogram_percentile(&histogram, 50), 49);
	assert_int_equal(histogram_percentile(&histogram, 99), 98);
	histogram_free(&histogram);
}

#define TEST(name)	cmocka_unit_test_setup_teardown(name, begin, end)

int main(void)
{
	const struct CMUnitTest tests[] = {
		TEST(recursion_counts_once),
		TEST(shallow_totals_are_the_same),
		TEST(selecting_leaves_self_time_alone),
		TEST(inner_call_counts_if_the_outer_is_not_selected),
		TEST(time_passes_through_a_call_without_a_return),
		TEST(namesakes_stay_apart_across_recordings),
		TEST(flat_entry_follows_its_stack),
		TEST(percentiles_are_exact_or_near),
	};

	return cmocka_run_group_tests_name("paths", tests, NULL, NULL);
}
