// SPDX-License-Identifier: GPL-2.0
/* The parts of a capture that need no kernel. The selftests' cli-* cases cover the rest. */
#include "base/memory.h"
#include "commands/capture.h"
#include "control/files.h"
#include "control/traceable.h"
#include "symbols/extras.h"
#include "symbols/patterns.h"
#include "tests/test.h"

static void error_log_gives_the_newest_entry(void **state)
{
	char *reason = error_log_last("[    1.000000] tasks: error: old\n"
				      "[    2.000000] filter: error: why\n"
				      "  Command: a [b\n"
				      "             ^\n");

	assert_string_equal(reason, "filter: why\n  Command: a [b\n             ^");
	free(reason);
	assert_null(error_log_last(""));
}

static void traceables_have_modules_and_no_dead_sites(void **state)
{
	struct kft_pattern pattern = { .name = "f", .module = "m" };
	struct traceables all;

	traceables_parse(&all, xstrdup("f\n__ftrace_invalid_address___64\nf.part.0 [m]\n"));
	assert_int_equal(all.count, 2);
	assert_null(all.functions[0].module);
	assert_false(traceable_matches(&all.functions[0], &pattern));
	assert_true(traceable_matches(&all.functions[1], &pattern));
	traceables_free(&all);
}

static void extras_are_no_patterns(void **state)
{
	const char *filter = "a\n+counter cycles\n+counters\nb\n+counter  faults", *at = filter;
	struct settings settings __cleanup(settings_free) = { 0 };
	struct arg_specs specs __cleanup(arg_specs_free) = { 0 };
	struct pattern_list list __cleanup(patterns_free) = { 0 };
	char *first __free(free) = extras_next(&at, "counter");
	char *second __free(free) = extras_next(&at, "counter");
	char *patterns __free(free) = extras_strip(filter);

	assert_string_equal(first, "cycles");
	assert_string_equal(second, "faults");
	assert_null(extras_next(&at, "counter"));
	assert_string_equal(patterns, "a\nb\n");
	assert_true(patterns_collect(&list, filter, NULL));
	assert_int_equal(list.count, 2);

	capture_init(&settings);
	assert_int_equal(capture_option(&settings, &specs, OPTION_SCHED, NULL), 0);
	assert_int_equal(capture_option(&settings, &specs, OPTION_FOLLOW, NULL), 0);
	assert_int_equal(capture_option(&settings, &specs, 'g', "root"), 0);
	assert_int_equal(capture_finish(&settings, &specs, NULL), 0);
	assert_string_equal(settings.extras, "+sched\n+follow\n");
	assert_string_equal(settings.text[SETTING_FILTER], "*\n");
}

static void capture_options_become_lines(void **state)
{
	struct settings settings = { 0 };
	struct arg_specs specs = { 0 };

	capture_init(&settings);
	assert_null(settings.text[SETTING_FILTER]);
	assert_string_equal(settings.text[SETTING_STACK], "0\n");
	assert_int_equal(capture_option(&settings, &specs, 'l', "a"), 0);
	assert_int_equal(capture_option(&settings, &specs, 'l', "b [m]"), 0);
	assert_int_equal(capture_option(&settings, &specs, 'P', "1,22"), 0);
	assert_int_equal(capture_option(&settings, &specs, OPTION_COMM, "UVM *"), 0);
	assert_int_equal(capture_option(&settings, &specs, 'b', "64"), 0);
	assert_int_equal(capture_option(&settings, &specs, 'b', "128"), 0);
	assert_string_equal(settings.text[SETTING_FILTER], "a\nb [m]\n");
	assert_string_equal(settings.text[SETTING_TASKS], "pid 1\npid 22\ncomm UVM *\n");
	assert_string_equal(settings.text[SETTING_BUFFER_SIZE_KB], "128\n");
	settings_free(&settings);
}

static void check_refused(int option, const char *value, const char *want)
{
	struct settings settings = { 0 };
	struct arg_specs specs = { 0 };
	const char *message;
	int err;

	messages_begin();
	err = capture_option(&settings, &specs, option, value);
	message = messages_end();
	settings_free(&settings);
	assert_int_equal(err, -1);
	assert_contains(message, want);
}

static void capture_refuses_bad_values(void **state)
{
	check_refused('l', "", "holds no pattern");
	check_refused('n', "ok\n\ta-b", "         \\x09a-b\n              ^\n");
	check_refused(OPTION_ARG, "f", "expected FUNCTION:EXPRESSION");
	check_refused(OPTION_OUT, "f:mod:m", "expected FUNCTION:EXPRESSION");
	check_refused(OPTION_IF, "f:a\nb", "expected FUNCTION:CONDITION");
	check_refused(OPTION_ARG, "f g:a", "expected one name or glob");
	check_refused(OPTION_DEBUGINFO, "/nonexistent", "No such file");
	check_refused('P', "0", "-P '0': expected a process number");
	check_refused('P', "1,", "-P '': expected");
	check_refused('b', "4M", "-b '4M': expected a number of kilobytes");
	check_refused(OPTION_COMM, "a\npid 1", "'a\\x0apid 1'");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(error_log_gives_the_newest_entry),
		cmocka_unit_test(traceables_have_modules_and_no_dead_sites),
		cmocka_unit_test(capture_options_become_lines),
		cmocka_unit_test(extras_are_no_patterns),
		cmocka_unit_test(capture_refuses_bad_values),
	};

	return cmocka_run_group_tests_name("control", tests, NULL, NULL);
}
