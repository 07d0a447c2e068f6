// SPDX-License-Identifier: GPL-2.0
/* Parsing and matching function patterns. */
#include "kmod/lib/pattern.h"
#include "tests/test.h"

/* Prints each pattern as "!name@module{fetch spec} ", or a parse error as "COLUMN: why". */
static const char *parsed(const char *line)
{
	static char text[2048];
	struct kft_parse_error error;
	struct kft_pattern pattern;
	const char *at = line;
	int got, size = 0;

	text[0] = '\0';
	while ((got = kft_pattern_next(&at, &pattern, &error)) > 0) {
		size += sprintf(text + size, "%s%s%s%s%s", size ? " " : "",
				pattern.remove ? "!" : "", pattern.name,
				*pattern.module ? "@" : "", pattern.module);
		if (pattern.spec)
			size += sprintf(text + size, "{%.*s}", (int)pattern.spec_size,
					pattern.spec);
	}
	if (got)
		sprintf(text, "%td: %s", error.at - line, error.why);
	return text;
}

static void pattern_typed_forms(void **state)
{
	assert_string_equal(parsed("uvm_*"), "uvm_*");
	assert_string_equal(parsed(":mod:nvidia_uvm"), "*@nvidia_uvm");
	assert_string_equal(parsed("uvm_*:mod:nvidia-uvm.ko"), "uvm_*@nvidia_uvm");
	assert_string_equal(parsed("f:mod:a-[a-c]"), "f@a_[a-c]");
	assert_string_equal(parsed("a !b.isra.0 [vw]fs_*"), "a !b.isra.0 [vw]fs_*");
	assert_string_equal(parsed("f { x=\"}\" } g"), "f{ x=\"}\" } g");
}

static void pattern_pasted_forms(void **state)
{
	static const char *const lines[] = {
		"vpoll_poll [vpoll]",
		"vpoll_poll() [vpoll]",
		"vpoll_poll+0x1c/0x40 [vpoll]",
		" ? vpoll_poll+0x1c/0x40 [vpoll 0123abcd]",
		" => vpoll_poll [vpoll]",
		"ffffffffc0a01000 t vpoll_poll\t[vpoll]",
		"\xef\xbb\xbf\"vpoll_poll:mod:vpoll\",\r\n",
		"\xc2\xa0`vpoll_poll:mod:vpoll`; # the one",
	};
	size_t i;

	for (i = 0; i < ARRAY_SIZE(lines); i++)
		assert_string_equal(parsed(lines[i]), "vpoll_poll@vpoll");
	assert_string_equal(parsed("a(), b(),c"), "a b c");
	assert_string_equal(parsed("0000000000000000 T vfs_read"), "vfs_read");
	assert_string_equal(parsed(" \r\n"), "");
	assert_string_equal(parsed("# vfs_read"), "");
}

static void parse_errors_point_at_the_column(void **state)
{
	char name[KFT_NAME_MAX + 1] = "";

	assert_string_equal(parsed("a vfs_[rw"), "6: this '[' has no ']'");
	assert_string_equal(parsed("f:mod:"), "6: expected a module name");
	assert_string_equal(parsed("f:traceon"), "1: only ':mod:MODULE' can follow a name");
	assert_string_equal(parsed("vfs-read"), "3: this character cannot be part of a pattern");
	assert_string_equal(parsed("f [m x]"), "5: expected ']' after the module name");
	assert_string_equal(parsed("f {a"), "2: this '{' has no '}' on its line");
	assert_string_equal(parsed("!"), "1: expected a function name, a glob or :mod:MODULE");
	memset(name, 'a', KFT_NAME_MAX);
	assert_string_equal(parsed(name), "0: name too long: at most 511 characters");
	assert_string_equal(parsed(name + 1), name + 1);
}

static void pattern_names_match_clones(void **state)
{
	assert_true(kft_name_matches("fault", "fault"));
	assert_true(kft_name_matches("fault", "fault.isra.0"));
	assert_true(kft_name_matches("*ult", "fault.constprop.0.isra.0"));
	assert_true(kft_name_matches("f[a-c]?lt", "fault"));
	assert_false(kft_name_matches("fault", "faults"));
	assert_false(kft_name_matches("fault", "faul"));
	assert_false(kft_name_matches("fault.isra.0", "fault"));
	assert_false(kft_name_matches("fault.part.1", "fault.part.10"));
}

static void pattern_modules_leave_the_kernel_out(void **state)
{
	assert_true(kft_module_matches("", "vpoll"));
	assert_true(kft_module_matches("", KFT_KERNEL_NAME));
	assert_true(kft_module_matches("vp*", "vpoll"));
	assert_true(kft_module_matches(KFT_KERNEL_NAME, KFT_KERNEL_NAME));
	assert_false(kft_module_matches("*", KFT_KERNEL_NAME));
	assert_false(kft_module_matches("vpol", "vpoll"));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(pattern_typed_forms),
		cmocka_unit_test(pattern_pasted_forms),
		cmocka_unit_test(parse_errors_point_at_the_column),
		cmocka_unit_test(pattern_names_match_clones),
		cmocka_unit_test(pattern_modules_leave_the_kernel_out),
	};

	return cmocka_run_group_tests_name("pattern", tests, NULL, NULL);
}
