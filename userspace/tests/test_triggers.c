// SPDX-License-Identifier: GPL-2.0
/* Parsing markers, and compiling triggers for the module. */
#include "rules/triggers.h"
#include "tests/test.h"
#include "trace/marker.h"

static void assert_marker(const char *text, enum marker_kind kind, const char *name, u64 ns)
{
	struct marker marker = marker_parse(text, strlen(text));

	assert_int_equal(marker.kind, kind);
	assert_int_equal(marker.name_size, strlen(name ?: text));
	assert_memory_equal(marker.name, name ?: text, marker.name_size);
	assert_int_equal(marker.duration_ns, ns);
}

static void markers_have_kinds(void **state)
{
	static const char *const plain[] = {
		"", "B|", "X|a", "S|a", "S|a|", "S||1", "S|a|-1", "S|a|18446744073709551616",
	};
	size_t i;

	assert_marker("B|a b", MARKER_BEGIN, "a b", 0);
	assert_marker("E|a", MARKER_END, "a", 0);
	assert_marker("S|a|b|1500", MARKER_SPAN, "a|b", 1500);
	for (i = 0; i < ARRAY_SIZE(plain); i++)
		assert_marker(plain[i], MARKER_TEXT, NULL, 0);
}

static void assert_error_test(struct type type, const char *want)
{
	char *test = trigger_error_test(&type);

	assert_string_equal(test ?: "refused", want);
	free(test);
}

static void errors_follow_the_result(void **state)
{
	struct type word = { .kind = TYPE_INTEGER, .size = 4 };

	assert_error_test((struct type){ .kind = TYPE_VOID }, "refused");
	assert_error_test((struct type){ .kind = TYPE_BOOL, .size = 1 }, "refused");
	assert_error_test((struct type){ .kind = TYPE_INTEGER, .size = 2, .is_signed = true },
			  "$retval:s16 < 0 && $retval:s16 >= -4095");
	assert_error_test((struct type){ .kind = TYPE_POINTER, .size = 8 },
			  "$retval:s64 < 0 && $retval:s64 >= -4095");
	assert_error_test((struct type){ .kind = TYPE_TYPEDEF, .name = "NV_STATUS", .target = &word },
			  "$retval:u32 != 0 && $retval:u32 < 0x10000");
}

static void the_modules_syntax_passes_through(void **state)
{
	static const char *const specs[] = {
		"warn", "slow:f>2ms stop", "call:f if $arg2:u32 == 1", "error:f if $retval:u32 != 0",
	};
	size_t i;

	for (i = 0; i < ARRAY_SIZE(specs); i++) {
		char *line = trigger_compile(NULL, specs[i]);

		assert_int_equal(strlen(line), strlen(specs[i]) + 1);
		assert_contains(line, specs[i]);
		free(line);
	}
	messages_begin();
	assert_null(trigger_compile(NULL, "warn\noops"));
	assert_non_null(strstr(messages_end(), "expected one line"));
}

static void stop_is_an_option(void **state)
{
	assert_true(trigger_stops("call:f hit=2,stop if a"));
	assert_false(trigger_stops("call:stop if stop"));
	assert_false(trigger_stops("marker:\"do stop now\""));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(markers_have_kinds),
		cmocka_unit_test(errors_follow_the_result),
		cmocka_unit_test(the_modules_syntax_passes_through),
		cmocka_unit_test(stop_is_an_option),
	};

	return cmocka_run_group_tests_name("triggers", tests, NULL, NULL);
}
