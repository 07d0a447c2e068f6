// SPDX-License-Identifier: GPL-2.0
/* Escaping untrusted text for a terminal. */
#include "base/json.h"
#include "base/memory.h"
#include "kmod/lib/escape.h"
#include "tests/test.h"

static void check(const char *text, char quote, const char *want)
{
	char *out = xcalloc(KFT_ESCAPED_SIZE(strlen(text)), 1);

	assert_int_equal(kft_escape(out, text, strlen(text), quote), strlen(want));
	assert_string_equal(out, want);
	free(out);
}

static void check_json(const char *text, const char *want)
{
	char got[256];
	struct writer out = writer_on(got, sizeof(got));

	put_json_text(&out, text, strlen(text), "");
	assert_int_equal(writer_offset(&out), strlen(want));
	assert_memory_equal(got, want, strlen(want));
}

static void escape_keeps_harmless_text(void **state)
{
	check("", 0, "");
	check("UVM GPU1 \"BH\"", 0, "UVM GPU1 \"BH\"");
	check("é€😀", 0, "é€😀");
}

static void escape_controls_and_quotes(void **state)
{
	char out[KFT_ESCAPED_SIZE(1)];

	check("a\n\x1b[2J\x7f", 0, "a\\x0a\\x1b[2J\\x7f");
	check("\\x0a", 0, "\\\\x0a");
	check("\"", '"', "\\x22");
	kft_escape(out, "", 1, 0);
	assert_string_equal(out, "\\x00");
}

static void escape_bad_and_harmful_utf8(void **state)
{
	check("\xc2\x9b", 0, "\\xc2\\x9b");			/* a terminal's CSI */
	check("\xe2\x80\xa8", 0, "\\xe2\\x80\\xa8");		/* line separator */
	check("\xc0\x8a", 0, "\\xc0\\x8a");			/* over-long newline */
	check("\xed\xa0\x80", 0, "\\xed\\xa0\\x80");		/* surrogate */
	check("\xf4\x90\x80\x80", 0, "\\xf4\\x90\\x80\\x80");	/* past Unicode */
	check("\xe2\x82", 0, "\\xe2\\x82");			/* cut off */
}

static void escape_for_json(void **state)
{
	check_json("", "\"\"");
	check_json("\n\x7f", "\"\\u000a\\u007f\"");
	check_json("\"\\é", "\"\\\"\\\\é\"");
	check_json("\xff\xe2\x82", "\"\\\\xff\\\\xe2\\\\x82\"");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(escape_keeps_harmless_text),
		cmocka_unit_test(escape_controls_and_quotes),
		cmocka_unit_test(escape_bad_and_harmful_utf8),
		cmocka_unit_test(escape_for_json),
	};

	return cmocka_run_group_tests_name("escape", tests, NULL, NULL);
}
