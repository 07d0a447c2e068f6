// SPDX-License-Identifier: GPL-2.0
/* Finding where errors began, and the conventions that say what an error is. */
#include <unistd.h>

#include "base/memory.h"
#include "tests/blocks.h"
#include "tests/explain.h"
#include "tests/types.h"
#include "tests/test.h"

enum { TOP, GET, PUT, TIDY, FIND, STATUS, RAW };

static const char names[] = "image 0 vmlinux 0 0 0 -\n"
	"ffffffff81000000 10 t top\nffffffff81000010 10 t get\nffffffff81000020 10 t put\n"
	"ffffffff81000030 10 t tidy\nffffffff81000040 10 t find\nffffffff81000050 10 t status\n"
	"ffffffff81000060 10 t raw\n";

static const struct type t_void = { .kind = TYPE_VOID };
static const struct type t_int = INTEGER("int", 4, true);
static const struct type t_u32 = INTEGER("unsigned int", 4, false);
static const struct type t_pointer = POINTER(&t_void);
static const struct type t_status = { TYPE_TYPEDEF, "NV_STATUS", .size = 4, .target = &t_u32 };

static const struct piece argument = { .source = PIECE_ARGUMENT, .size = 4 };
static const struct piece word = { .source = PIECE_RETVAL, .size = 4 };
static const struct piece wide = { .source = PIECE_RETVAL, .size = 8 };
static const struct slot n = { "n", &t_int, &argument, 1, NULL };

static const struct signature functions[] = {
	[TOP] = { &n, 1, .result = { NULL, &t_int, &word, 1, NULL } },
	[GET] = { &n, 1, .result = { NULL, &t_int, &word, 1, NULL } },
	[PUT] = { &n, 1, .result = { NULL, &t_int, &word, 1, NULL } },
	[TIDY] = { &n, 1, .result = { .type = &t_void } },
	[FIND] = { &n, 1, .result = { NULL, &t_pointer, &wide, 1, NULL } },
	[STATUS] = { &n, 1, .result = { NULL, &t_status, &word, 1, NULL } },
};

static struct errors_options options;
static union block block;
static struct { u32 func, since; } stack[8];
static const char *messages, *text;
static u32 now;
static u16 depth;

static const struct signature *function(struct signatures *self, const struct symbol *symbol)
{
	u64 index = (symbol->address - TEXT_BASE) / 16;

	return index < ARRAY_SIZE(functions) ? &functions[index] : NULL;
}

static void release(struct signatures *self)
{
}

static void enter(u32 func, u64 arg)
{
	stack[depth].func = 16 * func;
	stack[depth].since = ++now;
	block_call(&block, now, 16 * func, depth++, KFT_CALL_RETURNS, arg);
}

static void leave(long result)
{
	depth--;
	block_exit(&block, ++now, stack[depth].func, depth, stack[depth].since, (u64)result);
}

static void leaf(u32 func, long result)
{
	enter(func, 1);
	leave(result);
}

static void log_line(const char *line)
{
	u32 body[16] = { STAMP(++now, 0), depth, (u32)strlen(line) };

	memcpy(&body[3], line, strlen(line));
	block_add(&block, KFT_REC_LOG, 0, body, 12 + (strlen(line) + 3) / 4 * 4);
}

static const char *explain(void)
{
	static struct signatures signatures = { .function = function, .release = release };
	struct source *source = blocks_source(&block, 1, names);

	source->signatures = &signatures;
	text = explain_errors(source, &options, &messages);
	return text;
}

static int reset(void **state)
{
	conventions_free(&options.conventions);
	memset(&options, 0, sizeof(options));
	block_begin(&block, 0, 1000);
	depth = 0;
	return 0;
}

static void chains_are_counted_and_cleanup_is_not_blamed(void **state)
{
	for (int i = 0; i < 2; i++) {
		enter(TOP, 5 + i);
		leaf(FIND, -12);
		leaf(PUT, -2);
		leaf(TIDY, -12);
		leave(-12);
	}
	assert_string_equal(explain(), "2 x -ENOMEM from find\n  top(n=5) = -ENOMEM (-12)\n"
			    "    find(n=1) = ERR_PTR(-ENOMEM)\n");
	assert_contains(messages, "--all shows: 2");
	options.all = true;
	assert_contains(explain(), "2 x -ENOENT from put, handled\n  top(n=5)\n");
	options.json = true;
	assert_contains(explain(), "{\"count\":2,\"origin\":\"find\",\"error\":\"-ENOMEM\"");
}

static void handled_errors_are_not_blamed(void **state)
{
	enter(TOP, 1);
	leaf(GET, -22);
	leaf(GET, 0);
	leaf(FIND, -2);
	leaf(PUT, 0);
	leaf(TIDY, -22);
	leave(-22);
	assert_string_equal(explain(), "1 x -EINVAL from top\n  top(n=1) = -EINVAL (-22)\n");
}

static void translations_are_followed(void **state)
{
	enter(TOP, 1);
	enter(GET, 1);
	leaf(STATUS, 0x43);
	enter(PUT, 0x43);
	leave(-98);
	leave(-98);
	leave(-5);
	assert_contains(explain(), "1 x NV_STATUS 0x43 from status\n  top(n=1) = -EIO (-5)\n");
	assert_contains(messages, "--codes");
}

static void a_warning_of_nv_status_is_no_error(void **state)
{
	leaf(STATUS, 0x10000);
	leaf(STATUS, 0xffff);
	enter(TOP, 1);
	leaf(STATUS, 0x10006);
	leave(-5);
	assert_contains(explain(), "1 x NV_STATUS 0xffff from status\n");
	assert_contains(text, "1 x -EIO from top\n");
	assert_null(strstr(text, "NV_STATUS 0x1000"));
}

static void an_error_is_followed_through_null(void **state)
{
	enter(TOP, 1);
	enter(FIND, 1);
	leaf(GET, -5);
	leave(0);
	leave(-12);
	assert_contains(explain(), "1 x -EIO from get\n  top(n=1) = -ENOMEM (-12)\n");
}

static void an_error_beneath_success_is_shown(void **state)
{
	char header[] = "#define OTHER 0x43\nNV_STATUS_CODE(NV_ERR_BUSY, 0x00000043, \"a, b\")\n";

	codes_parse(&options.conventions.codes, header);
	leaf(GET, -1);
	enter(TOP, 1);
	enter(RAW, 1);
	leaf(STATUS, 0x43);
	leave(0x43);
	leaf(TIDY, 0);
	leave(0);
	assert_contains(explain(), "1 x NV_ERR_BUSY from status, not returned by the top-level call");
	assert_contains(text, "raw(arg1=0x1) = NV_ERR_BUSY");
}

static void conventions_are_declared(void **state)
{
	char header[] = "enum e { MY_OK, /* MY_NO, */ MY_BAD, MY_X = 1 << 4, MY_Y };\n"
			"#define MY_WORSE (7U) // x\n#define MY_SUM 8 + 1\n";
	char good[] = "# ours\nfunction get nonzero MY_*\nfunction put never\n";
	char bad[] = "\ntype a sometimes\n";

	codes_parse(&options.conventions.codes, header);
	assert_int_equal(options.conventions.codes.count, 3);
	assert_int_equal(conventions_parse(&options.conventions, "f", good), 0);
	leaf(GET, 1);
	leaf(GET, 7);
	leaf(PUT, -1);
	assert_contains(explain(), "1 x MY_BAD from get");
	assert_contains(text, "1 x MY_WORSE from get");
	assert_null(strstr(text, "put"));
	messages_begin();
	assert_int_equal(conventions_parse(&options.conventions, "f", bad), -1);
	messages = messages_end();
	assert_contains(messages, "f:2: not a convention");
}

static void handled_errors_are_shown_alone_unless_guessed(void **state)
{
	enter(TOP, 1);
	leaf(GET, -2);
	leaf(RAW, -1);
	leaf(PUT, 0);
	leave(0);
	assert_contains(explain(), "1 x -ENOENT from get, handled");
	assert_null(strstr(text, "raw"));
	assert_contains(messages, "--all shows: 1");
}

static void doubts_are_stated(void **state)
{
	enter(TOP, 1);
	assert_string_equal(explain(), "");
	assert_contains(messages, "has no returns");
	leaf(RAW, 0xffffffea);
	assert_contains(explain(), "top(n=1) (return not recorded)\n");
	assert_contains(text, "(guessed)");
	assert_contains(messages, "guessed from the register");
	block.head.lost_end = 3;
	explain();
	assert_contains(messages, "lost events");
}

static void the_log_of_a_failure_is_shown(void **state)
{
	for (int i = 0; i < 2; i++) {
		log_line("outside");
		enter(TOP, 1);
		log_line("before");
		enter(GET, 1);
		enter(TIDY, 1);
		log_line("in a callee");
		leave(0);
		log_line(i ? "bad\033[2J\nsize" : "bad flags");
		leave(-22);
		log_line("get failed");
		leave(-22);
	}
	assert_string_equal(strstr(explain(), "  log"), "  log (2 x): in a callee\n"
			    "  log (1 x): bad flags\n  log, later in top (2 x): get failed\n"
			    "  log (1 x): bad\\x1b[2J\\x0asize\n");
	options.json = true;
	assert_contains(explain(), "\"sites\":[{\"count\":2,\"log\":[{\"text\":\"in a callee\",");
	assert_contains(text, "{\"text\":\"get failed\",\"count\":2,\"func\":\"top\"}");
}

static void the_log_is_bounded_and_says_so(void **state)
{
	char line[NUMBER_MAX];

	for (int i = 0; i < 30; i++) {
		if (i % 10 == 0)
			enter(TOP, 1);
		snprintf(line, sizeof(line), "line %d", i);
		log_line(line);
		if (i % 10 == 9)
			leave(-22);
	}
	assert_contains(explain(), "(-22)\n  log (1 x): line 2\n");
	assert_contains(text, ": line 19\n  other log lines, which report shows: 14\n");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test_setup(chains_are_counted_and_cleanup_is_not_blamed, reset),
		cmocka_unit_test_setup(handled_errors_are_not_blamed, reset),
		cmocka_unit_test_setup(translations_are_followed, reset),
		cmocka_unit_test_setup(a_warning_of_nv_status_is_no_error, reset),
		cmocka_unit_test_setup(an_error_is_followed_through_null, reset),
		cmocka_unit_test_setup(an_error_beneath_success_is_shown, reset),
		cmocka_unit_test_setup(conventions_are_declared, reset),
		cmocka_unit_test_setup(handled_errors_are_shown_alone_unless_guessed, reset),
		cmocka_unit_test_setup(doubts_are_stated, reset),
		cmocka_unit_test_setup(the_log_of_a_failure_is_shown, reset),
		cmocka_unit_test_setup(the_log_is_bounded_and_says_so, reset),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
