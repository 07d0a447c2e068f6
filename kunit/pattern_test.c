// SPDX-License-Identifier: GPL-2.0
/* Tests the parser of function patterns, and which names a pattern matches. */
#include <kunit/test.h>

#include "lib/pattern.h"
#include "suites.h"

struct parsed {
	char text[1024];	/* the patterns, each shown as "!name@module{spec}" */
	struct kft_parse_error error;
	int err;
};

static struct parsed *parse(struct kunit *test, const char *line)
{
	struct parsed *parsed = kunit_kzalloc(test, sizeof(*parsed), GFP_KERNEL);
	struct kft_pattern pattern;
	size_t used = 0;

	KUNIT_ASSERT_NOT_NULL(test, parsed);
	while ((parsed->err = kft_pattern_next(&line, &pattern, &parsed->error)) > 0)
		used += scnprintf(parsed->text + used, sizeof(parsed->text) - used,
				  "%s%s%s%s%s%s%.*s%s", used ? " " : "", pattern.remove ? "!" : "",
				  pattern.name, pattern.module[0] ? "@" : "", pattern.module,
				  pattern.spec ? "{" : "", (int)pattern.spec_size,
				  pattern.spec ?: "", pattern.spec ? "}" : "");
	return parsed;
}

static void expect_parsed(struct kunit *test, const char *line, const char *wanted)
{
	struct parsed *parsed = parse(test, line);

	KUNIT_EXPECT_EQ_MSG(test, parsed->err, 0, "'%s': %s", line, parsed->error.why);
	KUNIT_EXPECT_STREQ_MSG(test, &parsed->text[0], wanted, "'%s'", line);
}

static void expect_error(struct kunit *test, const char *line, long column, const char *why)
{
	struct parsed *parsed = parse(test, line);

	KUNIT_EXPECT_EQ_MSG(test, parsed->err, -EINVAL, "'%s'", line);
	KUNIT_EXPECT_EQ_MSG(test, parsed->error.at - line, column, "'%s'", line);
	KUNIT_EXPECT_NOT_NULL_MSG(test, strstr(parsed->error.why, why), "'%s': %s", line,
				  parsed->error.why);
}

static void typed_forms(struct kunit *test)
{
	expect_parsed(test, "vfs_read", "vfs_read");
	expect_parsed(test, "read.isra.0", "read.isra.0");
	expect_parsed(test, "uvm_* !uvm_?et", "uvm_* !uvm_?et");
	expect_parsed(test, ":mod:nvidia_uvm", "*@nvidia_uvm");
	expect_parsed(test, "uvm_*:mod:nvidia-uvm", "uvm_*@nvidia_uvm");
	expect_parsed(test, "!:mod:vpoll.ko", "!*@vpoll");
	expect_parsed(test, "f:mod:snd-[a-c]-*", "f@snd_[a-c]_*");
	expect_parsed(test, "read [gs]et_x", "read [gs]et_x");
	expect_parsed(test, "f {a=+0(%di)} g", "f{a=+0(%di)} g");
	expect_parsed(test, "f:mod:m{s == \"}\"}", "f@m{s == \"}\"}");
}

static void pasted_forms(struct kunit *test)
{
	expect_parsed(test, "vpoll_poll [vpoll]", "vpoll_poll@vpoll");
	expect_parsed(test, "vpoll_poll()", "vpoll_poll");
	expect_parsed(test, "vpoll_poll+0x1c/0x40 [vpoll]", "vpoll_poll@vpoll");
	expect_parsed(test, " ? vpoll_poll+0x1c/0x40 [vpoll 09af3c]", "vpoll_poll@vpoll");
	expect_parsed(test, " => vfs_read", "vfs_read");
	expect_parsed(test, "ffffffffc0a01230 t vpoll_poll\t[vpoll]", "vpoll_poll@vpoll");
	expect_parsed(test, "0000000000000000 T vfs_read", "vfs_read");
	expect_parsed(test, "add t face", "add t face");
}

static void separators_and_comments(struct kunit *test)
{
	expect_parsed(test, "", "");
	expect_parsed(test, " \t\r\n", "");
	expect_parsed(test, "# a b", "");
	expect_parsed(test, "a, b;c\td\r\n", "a b c d");
	expect_parsed(test, "\"a\", 'b' `c`", "a b c");
	expect_parsed(test, "\xef\xbb\xbfx\xc2\xa0y", "x y");
	expect_parsed(test, "a# b", "a");
}

static void errors_point_at_the_mistake(struct kunit *test)
{
	expect_error(test, "good vfs-read", 8, "cannot be part");
	expect_error(test, "read(fd)", 4, "cannot be part");
	expect_error(test, "caf\xc3\xa9", 3, "cannot be part");
	expect_error(test, "!", 1, "expected a function name");
	expect_error(test, "a !!b", 3, "expected a function name");
	expect_error(test, "vfs_[rw", 4, "has no ']'");
	expect_error(test, "f [vpoll", 2, "has no ']'");
	expect_error(test, "f [vpoll xyz]", 9, "expected ']'");
	expect_error(test, "f []", 3, "expected a module name");
	expect_error(test, "f:mod:", 6, "expected a module name");
	expect_error(test, "f:traceon", 1, "only ':mod:MODULE'");
	expect_error(test, "f {a", 2, "has no '}'");
	expect_error(test, "f {\"}", 2, "has no '}'");
}

static void longest_names(struct kunit *test)
{
	char *line = kunit_kzalloc(test, KFT_NAME_MAX + 1, GFP_KERNEL);

	KUNIT_ASSERT_NOT_NULL(test, line);
	memset(line, 'x', KFT_NAME_MAX - 1);
	expect_parsed(test, line, line);
	line[KFT_NAME_MAX - 1] = 'x';
	expect_error(test, line, 0, "at most 511");

	memcpy(line, ":mod:", 5);
	line[5 + KFT_MODULE_MAX] = '\0';
	expect_error(test, line, 5, "at most 55");
	line[5 + KFT_MODULE_MAX - 1] = '\0';
	KUNIT_EXPECT_EQ(test, strlen(parse(test, line)->text), strlen("*@") + KFT_MODULE_MAX - 1);
}

static void names_match_their_clones(struct kunit *test)
{
	KUNIT_EXPECT_TRUE(test, kft_name_matches("read", "read"));
	KUNIT_EXPECT_TRUE(test, kft_name_matches("read", "read.part.0.isra.1"));
	KUNIT_EXPECT_TRUE(test, kft_name_matches("*ad", "read.constprop.0"));
	KUNIT_EXPECT_TRUE(test, kft_name_matches("[gs]e?", "set"));
	KUNIT_EXPECT_FALSE(test, kft_name_matches("read", "readv"));
	KUNIT_EXPECT_FALSE(test, kft_name_matches("readv", "read"));
	KUNIT_EXPECT_FALSE(test, kft_name_matches("read.isra.0", "read"));
	KUNIT_EXPECT_FALSE(test, kft_name_matches("*ad", "readv.isra.0"));
}

static void module_globs_leave_out_the_kernel(struct kunit *test)
{
	KUNIT_EXPECT_TRUE(test, kft_module_matches("", KFT_KERNEL_NAME));
	KUNIT_EXPECT_TRUE(test, kft_module_matches("", "vpoll"));
	KUNIT_EXPECT_TRUE(test, kft_module_matches("v*", "vpoll"));
	KUNIT_EXPECT_TRUE(test, kft_module_matches(KFT_KERNEL_NAME, KFT_KERNEL_NAME));
	KUNIT_EXPECT_FALSE(test, kft_module_matches("v*", KFT_KERNEL_NAME));
	KUNIT_EXPECT_FALSE(test, kft_module_matches("nvidia", "nvidia_uvm"));
}

static struct kunit_case pattern_cases[] = {
	KUNIT_CASE(typed_forms),
	KUNIT_CASE(pasted_forms),
	KUNIT_CASE(separators_and_comments),
	KUNIT_CASE(errors_point_at_the_mistake),
	KUNIT_CASE(longest_names),
	KUNIT_CASE(names_match_their_clones),
	KUNIT_CASE(module_globs_leave_out_the_kernel),
	{}
};

struct kunit_suite pattern_suite = {
	.name = "kftrace_pattern",
	.test_cases = pattern_cases,
};
