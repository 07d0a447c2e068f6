// SPDX-License-Identifier: GPL-2.0
/* Building call trees, tested through the tree view, which shows every callback. */
#include "commands/select.h"
#include "tests/blocks.h"
#include "tests/test.h"
#include "views/views.h"

enum { A = 0x00, B = 0x10, C = 0x20 };

static const char names[] =
	"image 0 vmlinux 0 0 0 -\n"
	"ffffffff81000000 10 t a\n"
	"ffffffff81000010 10 t b\n"
	"ffffffff81000020 10 t c\n";

static union block block;

static void enter(u32 ticks, u32 func, u16 depth, u64 arg)
{
	block_call(&block, ticks, func, depth, KFT_CALL_RETURNS, arg);
}

/* @want has what follows the columns of each line. Returns the whole text, until the next call. */
static const char *check(int option, const char *value, const char *want)
{
	struct source *source = blocks_source(&block, 1, names);
	struct view_options options = { .fold = true };
	char got[1024] = "", *at = got;
	int fd = scratch_open();
	struct writer *out = writer_open(fd);
	const char *line;
	static char *text;

	if (option)
		assert_int_equal(select_option(&options.selection, option, value), 0);
	selection_check(&options.selection, source);
	view_tree(source, &options, out);
	writer_close(out);
	source_close(source);
	selection_free(&options.selection);
	free(text);
	text = scratch_close(fd);
	for (line = text; *line; line = strchr(line, '\n') + 1) {
		size_t size = strcspn(line, "\n") + 1;
		const char *bar = memrchr(line, '|', size), *start = bar ? bar + 3 : line;

		if (*line != '#')
			at = mempcpy(at, start, (size_t)(line + size - start));
	}
	assert_string_equal(got, want);
	return text;
}

static void tree_keeps_tasks_apart_and_in_order(void **state)
{
	block_begin(&block, 0, 0);
	enter(1, A, 0, 1);
	enter(2, B, 1, 2);
	block_exit(&block, 3, B, 1, 2, 0);
	block_task(&block, 9, 9, "dog");
	enter(4, C, 0, 3);
	block_exit(&block, 5, C, 0, 4, 0);
	block_task(&block, 8, 7, "cat");
	block_exit(&block, 14311, A, 0, 1, 5);
	assert_contains(check(0, NULL,
			      "a(arg1=0x1) {\n  b(arg1=0x2); /* = 0x0 */\n} /* a = 0x5 */\n"
			      "c(arg1=0x3); /* = 0x0 */\n"),
			"  0)          cat-8           | + 14.310 us   |  }");
	check(SELECT_COMM, "d*", "c(arg1=0x3); /* = 0x0 */\n");
	check('P', "9", "c(arg1=0x3); /* = 0x0 */\n");
	check(SELECT_CPU, "1-3", "");
}

static void tree_folds_only_what_is_identical(void **state)
{
	static const u64 args[] = { 1, 1, 1, 2, 2 }, results[] = { 0, 0, 0, 0, 7 };
	u32 i;

	block_begin(&block, 0, 0);
	for (i = 0; i < ARRAY_SIZE(args); i++) {
		enter(10 * i, B, 0, args[i]);
		block_exit(&block, 10 * i + 2, B, 0, 10 * i, results[i]);
	}
	assert_contains(check(0, NULL, "b(arg1=0x1); /* = 0x0 */ /* 3 times */\n"
			      "b(arg1=0x2); /* = 0x0 */\nb(arg1=0x2); /* = 0x7 */\n"), " 0.006 us");
}

static void tree_never_pairs_a_wrong_return(void **state)
{
	block_begin(&block, 0, 0);
	enter(1, A, 0, 0);
	enter(2, B, 1, 0);
	RECORD(&block, KFT_REC_LOST, 1 << KFT_LOST_FULL, WIDE(2));
	block_exit(&block, 9, B, 1, 7, 3);
	block_call(&block, 10, C, 1, KFT_CALL_INFERRED, 0);
	enter(11, B, 1, 0);
	check(0, NULL,
	      "a(arg1=0x0) {\n"
	      "  b(arg1=0x0) {\n"
	      "    /* events were lost about here */\n"
	      "  } /* b: return missed */\n"
	      "} /* a: no return recorded */\n"
	      "CPU:0 [LOST 2 EVENTS] (full)\n"
	      "[gap] { /* the callers of these were not recorded */\n"
	      "  } /* b = 0x3 */ /* entry not recorded */\n"
	      "  c(arg1=0x0); /* inferred */\n"
	      "  b(arg1=0x0); /* no return recorded */\n"
	      "} /* [gap] */\n");
}

static void tree_shows_the_path_to_a_selection(void **state)
{
	block_begin(&block, 0, 0);
	enter(0, A, 0, 0);
	enter(10, B, 1, 1);
	enter(20, C, 2, 1);
	block_exit(&block, 21, C, 2, 20, 0);
	block_exit(&block, 30, B, 1, 10, 0);
	enter(40, C, 1, 2);
	block_exit(&block, 140, C, 1, 40, 0);
	block_exit(&block, 150, A, 0, 0, 0);
	check(SELECT_SLOWER, "50ns", "a(arg1=0x0) {\n  c(arg1=0x2); /* = 0x0 */\n} /* a = 0x0 */\n");
	check(SELECT_FROM, "35ns", "a(arg1=0x0) {\n  c(arg1=0x2); /* = 0x0 */\n} /* a = 0x0 */\n");
	check(SELECT_TO, "5ns", "a(arg1=0x0); /* = 0x0 */\n");
	check('l', "b", "a(arg1=0x0) {\n  b(arg1=0x1); /* = 0x0 */\n} /* a = 0x0 */\n");
	check('l', "!c", "a(arg1=0x0) {\n  b(arg1=0x1); /* = 0x0 */\n} /* a = 0x0 */\n");
	check('g', "b",
	      "a(arg1=0x0) {\n  b(arg1=0x1) {\n    c(arg1=0x1); /* = 0x0 */\n  } /* b = 0x0 */\n} /* a = 0x0 */\n");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(tree_keeps_tasks_apart_and_in_order),
		cmocka_unit_test(tree_folds_only_what_is_identical),
		cmocka_unit_test(tree_never_pairs_a_wrong_return),
		cmocka_unit_test(tree_shows_the_path_to_a_selection),
	};

	return cmocka_run_group_tests_name("tree", tests, NULL, NULL);
}
