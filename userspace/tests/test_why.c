// SPDX-License-Identifier: GPL-2.0
/* The answers of "kftrace why", from made-up lists of functions. */
#include "base/memory.h"
#include "base/suggestions.h"
#include "diagnose/why.h"
#include "tests/test.h"

#define FUNCTIONS "alpha [kft_m]\nbeta.isra.0 [kft_m]\ntwin [kft_m]\ntwin [kft_n]\ntwin [kft_m]\n"

static void expect(const char *line, const char *kind, const char *part, const char *advice)
{
	struct why_context context = { .verb = "start", .typedb = typedb_new(NULL, 0) };
	struct answers answers = { 0 };
	struct kft_parse_error error;
	struct kft_pattern pattern;

	traceables_parse(&context.traceables, xstrdup(FUNCTIONS));
	why_context_parse_symbols(&context, xstrdup("0 t alpha\t[kft_m]\n0 t quiet\t[kft_m]\n"
						    "0 t alpha.cold\t[kft_m]\n"
						    "0 d datum\t[kft_m]\n0 T bare\t[kft_o]\ncut"));
	assert_int_equal(kft_pattern_next(&line, &pattern, &error), 1);
	why(&context, &pattern, &answers);
	assert_int_equal(answers.count, 1);
	assert_string_equal(answers.answers[0].kind, kind);
	assert_contains(answers.answers[0].detail, part);
	assert_contains(answers.answers[0].advice, advice);
	answers_free(&answers);
	why_context_close(&context);
}

static void answers_without_debug_info(void **state)
{
	expect("alpha", "traceable", "in kft_m", "kftrace start -l alpha");
	expect("beta", "clone", "beta.isra.0 [kft_m]", "-l beta");
	expect("twin", "several", "3 functions, in kft_m and kft_n", "-l twin:mod:kft_m");
	expect("twin:mod:kft_n", "traceable", "in kft_n", "-l twin:mod:kft_n");
	expect("quiet", "notrace", "or its file was built without -pg", "--stack");
	expect("alpha.cold", "cold-part", "unlikely code of alpha [kft_m]", "start -l alpha");
	expect("bare", "no-pg", "kft_o", "rebuild");
	expect("alhpa", "unknown", "may have been inlined", "did you mean alpha?");
	expect("datum", "unknown", "no function", "--debuginfo");
	expect("alpha:mod:kft_absent", "unknown", "no module kft_absent", "alpha");
}

static void same_names_are_numbered_in_their_image(void **state)
{
	struct traceables all;

	traceables_parse(&all, xstrdup(FUNCTIONS));
	traceables_number(&all);
	assert_int_equal(all.functions[2].nth, 0);
	assert_int_equal(all.functions[3].count, 1);
	assert_int_equal(all.functions[4].nth, 1);
	assert_int_equal(all.functions[4].count, 2);
	traceables_free(&all);
}

static void suggestions_come_in_order(void **state)
{
	static const char *const names[] = {
		"my_vfs_raed", "vfs_readv", "schedule", "vfs_read", "vfs_read", "vfs_rxxd"
	};
	struct suggestions suggestions = { .wanted = "vfs_raed" };
	size_t i;

	for (i = 0; i < ARRAY_SIZE(names); i++)
		suggestions_offer(&suggestions, names[i]);
	assert_int_equal(suggestions.count, 3);
	assert_string_equal(suggestions.names[0], "vfs_read");
	assert_string_equal(suggestions.names[1], "vfs_readv");
	assert_string_equal(suggestions.names[2], "vfs_rxxd");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(answers_without_debug_info),
		cmocka_unit_test(same_names_are_numbered_in_their_image),
		cmocka_unit_test(suggestions_come_in_order),
	};

	return cmocka_run_group_tests_name("why", tests, NULL, NULL);
}
