// SPDX-License-Identifier: GPL-2.0
/* Telling errnos from plain numbers, the kernel's status types, and converters. */
#include "base/array.h"
#include "tests/blocks.h"
#include "tests/explain.h"
#include "tests/test.h"
#include "tests/types.h"
#include "views/values.h"

enum {
	TOP, WORK, NEXT, CHECK, COMPARE, DISTANCE, READ, TO_ERRNO, TO_BLOCK, QUEUE, FAULT, LOG, RAW,
	RENAME = RAW + 2
};

static const char names[] = "image 0 vmlinux 0 0 0 -\n"
	"ffffffff81000000 10 t top\nffffffff81000010 10 t work\nffffffff81000020 10 t next\n"
	"ffffffff81000030 10 t check\nffffffff81000040 10 t compare\n"
	"ffffffff81000050 10 t distance\nffffffff81000060 10 t read\n"
	"ffffffff81000070 10 t to_errno\nffffffff81000080 10 t to_block\n"
	"ffffffff81000090 10 t queue\nffffffff810000a0 10 t fault\nffffffff810000b0 10 t log\n"
	"ffffffff810000c0 10 t raw\nffffffff810000d0 10 t outside\n"
	"ffffffff810000e0 10 t rename\n";

#define NAMED(name, bytes, type)	{ TYPE_TYPEDEF, name, .size = (bytes), .target = (type) }

static const struct type t_void = { .kind = TYPE_VOID };
static const struct type t_int = INTEGER("int", 4, true);
static const struct type t_long = INTEGER("long", 8, true);
static const struct type t_u8 = INTEGER("unsigned char", 1, false);
static const struct type t_u32 = INTEGER("unsigned int", 4, false);
static const struct type t_const = { TYPE_CONST, .target = &t_void };
static const struct type t_key = POINTER(&t_const);
static const struct type t_s64 = NAMED("s64", 8, &t_long);
static const struct type t_ssize = NAMED("ssize_t", 8, &t_long);
static const struct type t_block = NAMED("blk_status_t", 1, &t_u8);
static const struct type t_fault = NAMED("vm_fault_t", 4, &t_u32);
static const struct type t_acpi = NAMED("acpi_status", 4, &t_u32);
static const struct type t_recovery = NAMED("pci_ers_result_t", 4, &t_u32);

static const struct piece argument = { .source = PIECE_ARGUMENT, .size = 8 };
static const struct piece word = { .source = PIECE_RETVAL, .size = 8 };

#define TAKES(name, type)	{ name, &(type), &argument, 1, NULL }
#define GIVES(type)		.result = { NULL, &(type), &word, 1, NULL }

static const struct slot n[] = { TAKES("n", t_int) };
static const struct slot keys[] = { TAKES("a", t_key), TAKES("b", t_key) };
static const struct slot block[] = { TAKES("what", t_block) };
static const struct slot status[] = { TAKES("status", t_u32) };
static const struct slot err[] = { TAKES("n", t_int), TAKES("err", t_int) };

static const struct signature functions[] = {
	[TOP] = { n, 1, GIVES(t_int) },
	[WORK] = { n, 1, .result = { .type = &t_void } },
	[NEXT] = { n, 1, GIVES(t_int) },
	[CHECK] = { n, 1, GIVES(t_int) },
	[COMPARE] = { keys, 2, GIVES(t_int) },
	[DISTANCE] = { n, 1, GIVES(t_s64) },
	[READ] = { n, 1, GIVES(t_ssize) },
	[TO_ERRNO] = { block, 1, GIVES(t_int) },
	[TO_BLOCK] = { status, 1, GIVES(t_block) },
	[QUEUE] = { n, 1, GIVES(t_block) },
	[FAULT] = { n, 1, GIVES(t_fault) },
	[LOG] = { err, 2, GIVES(t_int) },
	[RENAME] = { keys, 2, GIVES(t_long) },
};

static struct errors_options options;
static struct kft_event events[1024];
static u64 arguments[ARRAY_SIZE(events)];
static size_t count, stack[8];
static const char *messages;
static const char *text;
static u16 depth;

static const struct signature *function(struct signatures *self, const struct symbol *symbol)
{
	u64 index = (symbol->address - TEXT_BASE) / 16;

	return index < ARRAY_SIZE(functions) && functions[index].parameters ? &functions[index] :
									       NULL;
}

static void release(struct signatures *self)
{
}

static void enter(u64 func, long arg)
{
	arguments[count] = (u64)arg;
	events[count] = (struct kft_event){
		.type = KFT_REC_CALL, .ns = count + 1, .stamp = count, .tid = 8, .depth = depth,
		.call = KFT_CALL_RETURNS, .func = TEXT_BASE + 16 * func, .caller = TEXT_BASE + 0xd5,
		.args = (const u8 *)&arguments[count], .nr_args = 1,
	};
	stack[depth++] = count++;
}

static void leave(long result)
{
	const struct kft_event *entry = &events[stack[--depth]];

	events[count] = (struct kft_event){
		.type = KFT_REC_EXIT, .ns = count + 1, .stamp = entry->stamp, .tid = 8,
		.depth = depth, .func = entry->func, .retval = (u64)result,
		.duration_ns = count + 1 - entry->ns,
	};
	count++;
}

static void leaf(u64 func, long arg, long result)
{
	enter(func, arg);
	leave(result);
}

/* The summary goes through a trailer, as it does from the recorder to a reader. */
static struct source *open_events(void)
{
	static struct signatures signatures = { .function = function, .release = release };
	struct source *source = blocks_source(NULL, 0, names);
	struct bytes trailer __cleanup(bytes_free) = { 0 };
	struct results results = { 0 };

	for (size_t i = 0; i < count; i++)
		results_add(&results, &events[i]);
	results_store(&results, &trailer);
	results_free(&results);
	results_load(&source->results, &trailer);
	assert_true(source->results.complete);
	source->signatures = &signatures;
	events_add_stream(source, events, count);
	return source;
}

static const char *explain(void)
{
	text = explain_errors(open_events(), &options, &messages);
	return text;
}

/* Returns the results of @func as "report" prints them, each after a space. */
static const char *report(u64 func)
{
	struct source *source = open_events();
	int fd = scratch_open();
	struct writer *out = writer_open(fd);
	static char *results;
	const struct kft_event *event;

	while ((event = source_next(source))) {
		if (event->type == KFT_REC_EXIT && event->func == TEXT_BASE + 16 * func)
			put_result(out, " ", source, event);
	}
	writer_close(out);
	source_close(source);
	free(results);
	results = scratch_close(fd);
	return results;
}

static int reset(void **state)
{
	conventions_free(&options.conventions);
	options = (struct errors_options){ .all = true };
	count = 0;
	return 0;
}

static void declare(const char *lines)
{
	char *copy __free(free) = xstrdup(lines);

	assert_int_equal(conventions_parse(&options.conventions, "f", copy), 0);
}

static void minus_one_for_no_more_is_a_number(void **state)
{
	enter(WORK, 0);
	leaf(NEXT, 0, -1);
	enter(RAW, 0);
	leaf(NEXT, 0, 3);
	leaf(NEXT, 4, -1);
	leave(-1);
	leave(-1);
	assert_string_equal(explain(), "");
	assert_contains(messages, "guessed to be plain numbers, not errors: next (2)");
	assert_string_equal(report(NEXT), " -1 3 -1");
	declare("function next negative");
	assert_contains(explain(), "1 x -EPERM from next");
}

static void minus_one_that_callers_pass_on_is_eperm(void **state)
{
	leaf(NEXT, 0, 3);
	enter(TOP, 0);
	leaf(NEXT, 0, -1);
	leave(-1);
	assert_string_equal(explain(), "1 x -EPERM from next\n  top(n=0) = -EPERM (-1)\n"
			    "    next(n=0) = -EPERM (-1)\n");
	assert_string_equal(report(NEXT), " 3 -EPERM (-1)");
}

static void a_guess_is_marked_and_comes_last(void **state)
{
	leaf(NEXT, 0, 3);
	leaf(NEXT, 0, -1);
	leaf(NEXT, 0, -1);
	leaf(CHECK, 0, -2);
	leaf(CHECK, 0, -2);
	leaf(TOP, 0, -28);
	assert_string_equal(explain(), "1 x -ENOSPC from top\n  top(n=0) = -ENOSPC (-28)\n\n"
			    "2 x -ENOENT from check\n  check(n=0) = -ENOENT (-2)\n\n"
			    "2 x -EPERM from next\n  next(n=0) = -EPERM (-1) (guessed)\n");
	assert_string_equal(report(NEXT), " 3 -EPERM (-1)? -EPERM (-1)?");
}

static void a_guess_does_not_explain_another_error(void **state)
{
	enter(TOP, 0);
	leaf(CHECK, 0, -1);
	leave(-12);
	assert_contains(explain(), "1 x -ENOMEM from top\n");
	assert_contains(text, "1 x -EPERM from check, handled\n");
	assert_contains(text, "check(n=0) = -EPERM (-1) (guessed)\n");
}

static void orders_and_differences_are_numbers(void **state)
{
	for (int i = -70; i < 70; i++)
		leaf(NEXT, 0, i);
	enter(TOP, 0);
	leaf(COMPARE, 0, -5);
	leaf(COMPARE, 0, -12);
	leaf(COMPARE, 0, -22);
	leaf(DISTANCE, 0, -5);
	leave(0);
	assert_string_equal(explain(), "");
	assert_null(strchr(report(NEXT), 'E'));
	assert_string_equal(report(COMPARE), " -5 -12 -22");
}

static void a_count_or_an_errno_stays_an_errno(void **state)
{
	enter(WORK, 0);
	leaf(READ, 0, 100);
	leaf(READ, 0, -1);
	leaf(NEXT, 0, 100);
	leaf(NEXT, 0, -5);
	leave(0);
	assert_string_equal(report(READ), " 100 -EPERM (-1)");
	assert_string_equal(report(NEXT), " 100 -EIO (-5)");
	/* An ioctl that is given all kinds of bad input has many errnos, and a code of its own. */
	leaf(CHECK, 0, 7);
	leaf(CHECK, 0, -1000);
	for (int i = 1; i < 30; i++) {
		enter(TOP, 0);
		leaf(CHECK, 0, -i);
		leave(-i);
	}
	assert_contains(explain(), "1 x -EFAULT from check\n");
}

static void a_converter_is_no_origin(void **state)
{
	enter(WORK, 0);
	leaf(TO_BLOCK, 0x281, 7);
	leave(0);
	assert_string_equal(explain(),
			    "1 x BLK_STS_MEDIUM from work, not returned by the top-level call\n"
			    "  work(n=0)\n"
			    "    to_block(status=641) = BLK_STS_MEDIUM (only converts it)\n");
	count = 0;
	leaf(TO_ERRNO, 10, -5);
	leaf(FAULT, -12, 1);
	assert_contains(explain(), "1 x -EIO from outside\n  outside() (not traced)\n");
	assert_contains(text, "1 x VM_FAULT_OOM from outside\n");
	count = 0;
	enter(TOP, 0);
	leaf(QUEUE, -1, 3);
	leaf(TO_ERRNO, 3, -28);
	leave(-28);
	enter(TOP, 0);
	leaf(CHECK, 0, -19);
	leaf(LOG, -19, -19);
	leave(-19);
	assert_contains(explain(), "1 x BLK_STS_NOSPC from queue\n");
	assert_contains(text, "1 x -ENODEV from check\n");
	assert_null(strstr(text, "handled"));
}

static const char *name_of(const struct type *type, u64 number, const char *kernel)
{
	static char buffer[STATUS_NAME_MAX];

	return status_name(type, number, kernel, buffer) ?: "none";
}

static void assert_condition(const struct type *type, const char *wanted)
{
	char *condition __free(free) = status_condition(type);

	assert_string_equal(condition, wanted);
}

static void statuses_have_names_and_failures(void **state)
{
	assert_string_equal(name_of(&t_block, 15, "6.1.0-59-amd64"), "BLK_STS_ZONE_OPEN_RESOURCE");
	assert_string_equal(name_of(&t_block, 15, "6.12.1"), "BLK_STS_ZONE_ACTIVE_RESOURCE");
	assert_string_equal(name_of(&t_block, 15, "5.14.0-570.el9"), "none");
	assert_string_equal(name_of(&t_block, 15, ""), "none");
	assert_string_equal(name_of(&t_fault, 0x10020, ""), "VM_FAULT_HWPOISON_LARGE|0x10000");
	assert_true(status_fails(&t_acpi, 0x1001));
	assert_false(status_fails(&t_acpi, 0x4003));
	assert_condition(&t_block, "$retval:u8 != 0");
	assert_condition(&t_fault, "$retval:u32 & 0x73");
	assert_condition(&t_recovery, "$retval:u32 == 4 || $retval:u32 == 6");

	leaf(FAULT, 0, 0);
	leaf(FAULT, 0, 0x204);
	leaf(FAULT, 0, 0x800);
	leaf(QUEUE, 0, 0xff00);
	leaf(CHECK, 0, -529);
	assert_string_equal(explain(), "");
	assert_string_equal(report(FAULT), " 0 VM_FAULT_MAJOR|VM_FAULT_LOCKED VM_FAULT_FALLBACK");
	leaf(FAULT, 0, 2);
	leaf(QUEUE, 0, 99);
	assert_contains(explain(), "1 x VM_FAULT_SIGBUS from fault\n");
	assert_contains(text, "1 x blk_status_t 0x63 from queue\n");
}

static void conventions_keep_the_built_in_names(void **state)
{
	char header[] = "// ours\r#define MY_TWO \\\r\n\t2\r\n";
	char quoted[] = "# one\r\n\r\nfunction \xe2\x80\x9cget\xe2\x80\x9d never\r\n";

	declare("\xef\xbb\xbf# ours\rfunction queue nonzero MY_*\r\n"
		"function\tcheck nonzero MY_*");
	codes_parse(&options.conventions.codes, header);
	leaf(QUEUE, 0, 10);
	leaf(CHECK, 0, -22);
	leaf(CHECK, 0, 2);
	assert_contains(explain(), "1 x BLK_STS_IOERR from queue\n");
	assert_contains(text, "1 x -EINVAL from check\n");
	assert_contains(text, "1 x MY_TWO from check\n");
	messages_begin();
	assert_int_equal(conventions_parse(&options.conventions, "f", quoted), -1);
	messages = messages_end();
	assert_contains(messages, "f:3: not a convention");
}

static void a_damaged_summary_is_not_used(void **state)
{
	struct bytes trailer __cleanup(bytes_free) = { 0 };
	struct results results = { 0 };

	metadata_add(&trailer, METADATA_RESULTS, "1 0 0 0 0 0 0 0 0 0 0 0 0 0\n2 0 0\n");
	results_load(&results, &trailer);
	assert_false(results.complete);
	assert_int_equal(results.funcs.count, 0);
}

static void system_call_with_two_names_is_no_comparison(void **state)
{
	enter(WORK, 0);
	leaf(RENAME, 0, 0);
	leaf(RENAME, 0, -ENOENT);
	leaf(RENAME, 0, -EEXIST);
	leaf(RENAME, 0, -ENOTEMPTY);
	leave(0);
	assert_contains(explain(), "1 x -ENOTEMPTY from rename");
	assert_null(strstr(text, "guessed"));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test_setup(minus_one_for_no_more_is_a_number, reset),
		cmocka_unit_test_setup(minus_one_that_callers_pass_on_is_eperm, reset),
		cmocka_unit_test_setup(a_guess_is_marked_and_comes_last, reset),
		cmocka_unit_test_setup(a_guess_does_not_explain_another_error, reset),
		cmocka_unit_test_setup(orders_and_differences_are_numbers, reset),
		cmocka_unit_test_setup(a_count_or_an_errno_stays_an_errno, reset),
		cmocka_unit_test_setup(a_converter_is_no_origin, reset),
		cmocka_unit_test_setup(statuses_have_names_and_failures, reset),
		cmocka_unit_test_setup(conventions_keep_the_built_in_names, reset),
		cmocka_unit_test(a_damaged_summary_is_not_used),
		cmocka_unit_test_setup(system_call_with_two_names_is_no_comparison, reset),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
