// SPDX-License-Identifier: GPL-2.0
/* Expressions and conditions on a recorded call: their values, their keys and their errors. */
#include "tests/recorded_call.h"
#include "tests/test.h"
#include "views/values.h"

static struct source *source;

static int open_source(void **state)
{
	source = call_source();
	return 0;
}

static int close_source(void **state)
{
	return source_close(source);
}

static struct recorded_value *value_of(const char *function, const char *text,
				       const struct kft_event *entry, const struct kft_event *exit)
{
	struct recorded_expr *expr = call_expr(function, text, false);
	struct recorded_value value, *kept;

	if (recorded_expr_check(expr, source) ||
	    recorded_expr_read(expr, source, entry, exit, &value) != RECORDED_VALUE)
		fail_msg("'%s' has no value: %d", text, recorded_expr_finish(expr));
	kept = recorded_value_keep(&value);
	recorded_expr_free(expr);
	return kept;
}

static void assert_prints(struct recorded_value *value, const char *wanted)
{
	char *text __free(free) = recorded_text(source, value);

	recorded_value_free(value);
	assert_string_equal(text, wanted);
}

static void values_print_as_in_a_report(void **state)
{
	static const char *const rows[][2] = {
		{ "cmd", "2" }, { "$arg2", "2" }, { "arg2", "0xdead00000002" }, { "arg5", "0x0" },
		{ "node", "0x1000" }, { "span", "{first=3, last=-9}" }, { "span.last", "-9" },
		{ "big.c", "{first=12, last=-13}" }, { "big.c.last + span.first", "-10" },
		{ "(u8)span.last", "247" }, { "path", "\"eth0\"" }, { "path[3]", "48" },
		{ "(void *)path", "0x2000" }, { " node -> mode", "MODE_ON" },
		{ "node->mode + 1", "6" }, { "node->next->flag", "<fault>" },
		{ "node->next->flag + 1", "<fault>" }, { "node->name", "\"a\\x22\\x1b\"" },
		{ "*(u16*)node->words @ cmd", "[7, 8]" }, { "(*&node->span).last", "22" },
		{ "node->first-cmd+1", "41" }, { "*(__be16 *)arg", "80" },
		{ "*(__be16 *)arg + 1", "81" }, { "$retval->mode", "MODE_OFF" },
		{ "node->last + cmd", "0xfffffffe" }, { "(long)$retval", "-22" },
		{ "caller", "outer" }, { "$task", "cat-8" }, { "comm", "cat" }, { "$pid", "7" },
		{ "current->pid", "8" }, { "current->tgid", "7" }, { "cpu", "3" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(rows); i++)
		assert_prints(value_of("f", rows[i][0], &call_entry, &call_exit), rows[i][1]);
	source->raw = true;
	assert_prints(value_of("f", "node->mode", &call_entry, NULL), "MODE_ON");
}

static void a_function_without_types_has_registers(void **state)
{
	struct kft_event entry = call_entry, exit = { .type = KFT_REC_EXIT, .retval = 0xffffffea };

	entry.func = UNTYPED_ADDRESS;
	exit.func = UNTYPED_ADDRESS;
	assert_prints(value_of("untyped", "$arg1", &entry, NULL), "0x1000");
	assert_prints(value_of("untyped", "(int)arg2", &entry, NULL), "2");
	assert_prints(value_of("untyped", "(int)$retval", &entry, &exit), "-22");
	assert_prints(value_of("untyped", "big[2]", &entry, NULL), "0xfffffff30000000c");
}

static void assert_keys(const char *one, const char *other, int order)
{
	struct recorded_value *a = value_of("f", one, &call_entry, &call_exit);
	struct recorded_value *b = value_of("f", other, &call_entry, &call_exit);
	int found = recorded_values_compare(a, b);

	assert_int_equal((found > 0) - (found < 0), order);
	assert_int_equal(recorded_values_equal(a, b), !order);
	assert_true(order || recorded_value_hash(a) == recorded_value_hash(b));
	recorded_value_free(a);
	recorded_value_free(b);
}

static void keys_ignore_the_type(void **state)
{
	assert_keys("node", "4096", 0);
	assert_keys("$retval", "span.last - 13", 0);
	assert_keys("span.last", "cmd", -1);
	assert_keys("node", "path", -1);
	assert_keys("span", "big.c", -1);
	assert_keys("0", "node->next->flag", -1);
}

static enum recorded_result test(const char *text, const struct kft_event *entry,
				 const struct kft_event *exit, bool *holds)
{
	struct recorded_expr *expr = call_expr("f", text, true);
	enum recorded_result result = recorded_condition_test(expr, source, entry, exit, holds);

	recorded_expr_free(expr);
	return result;
}

static void conditions_mean_what_they_do_at_capture(void **state)
{
	static const char *const rows[][2] = {
		{ "cmd == 2", "cmd != 2" }, { "span.last < 0", "(u32)span.last < 3" },
		{ "cmd & 6", "(cmd & 6) == 0" }, { "node && !arg", "node == NULL" },
		{ "cmd < span.first", "cmd >= span.first" }, { "arg || cmd <= 2", "arg || cmd > 2" },
		{ "node->mode == MODE_ON", "node->mode == MODE_OFF" },
		{ "path == \"eth0\"", "path == \"eth\"" }, { "path ~ \"e*\"", "path != \"eth0\"" },
		{ "*path@cmd == \"et\"", "*path == 't'" }, { "node->name ~ \"a??\"", "node->name == \"\"" },
		{ "!(node->next->flag == 0)", "node->next->flag != 0" },
		{ "!(node->next->flag & 1)", "(node->next->flag & 1) == 0" },
		{ "*(__be16 *)arg == 80", "*(__be16 *)arg == 0x5000" },
		{ "$retval == -EINVAL", "$retval == -ENOENT" }, { "node->last < 0", "!node->last" },
		{ "$caller == \"outer\"", "comm ~ \"d*\"" }, { "node != outer", "node == outer" },
	};

	for (size_t i = 0; i < 2 * ARRAY_SIZE(rows); i++) {
		const char *text = rows[i / 2][i % 2];
		bool holds;

		if (test(text, &call_entry, &call_exit, &holds) != RECORDED_VALUE || holds == i % 2)
			fail_msg("'%s' is not %s", text, i % 2 ? "false" : "true");
	}
}

static void the_exit_is_asked_for_only_if_it_decides(void **state)
{
	struct kft_event other = call_entry;
	bool holds;

	assert_int_equal(test("cmd == 2 && $retval", &call_entry, NULL, &holds), RECORDED_AT_EXIT);
	assert_int_equal(test("node->last", &call_entry, NULL, &holds), RECORDED_AT_EXIT);
	assert_int_equal(test("cmd == 3 && $retval", &call_entry, NULL, &holds), RECORDED_VALUE);
	assert_false(holds);
	other.func = UNTYPED_ADDRESS;
	assert_int_equal(test("cmd", &other, NULL, &holds), RECORDED_OTHER);
}

/* Returns the messages about a condition that has been tested on one call. */
static const char *assert_holds(const char *text, const struct kft_event *entry,
				const struct kft_event *exit, bool wanted)
{
	struct recorded_expr *expr = call_expr("*", text, true);
	enum recorded_result result;
	const char *said;
	bool holds;

	messages_begin();
	result = recorded_condition_test(expr, source, entry, exit, &holds);
	recorded_expr_finish(expr);
	said = messages_end();
	recorded_expr_free(expr);
	assert_int_equal(result, RECORDED_VALUE);
	assert_int_equal(holds, wanted);
	return said;
}

static void a_string_of_the_exit_stands_for_an_unreadable_one(void **state)
{
	static const u32 lacking[] = { FETCHED(0, KFT_VALUE_FAULT) };
	static const u32 again[] = { FETCHED(4, KFT_VALUE_OK), 0x30687465 };
	struct kft_event entry = call_entry, exit = call_exit;
	bool holds;

	bytes_printf(&source->layouts, "3 path:string\n");
	entry.layout = 3;
	entry.values = (const u8 *)lacking;
	entry.values_size = sizeof(lacking);
	assert_int_equal(test("path == \"eth0\"", &entry, NULL, &holds), RECORDED_AT_EXIT);
	assert_contains(assert_holds("path == \"eth0\"", &entry, &exit, false), "unreadable");
	exit.layout = 3;
	exit.values = (const u8 *)again;
	exit.values_size = sizeof(again);
	assert_string_equal(assert_holds("path == \"eth0\"", &entry, &exit, true), "");
	assert_prints(value_of("f", "path", &entry, &exit), "\"eth0\"");
}

static void a_value_fetched_twice_has_one_meaning(void **state)
{
	static const u32 later[] = { FETCHED(4, KFT_VALUE_OK), 0, FETCHED(4, KFT_VALUE_OK), 99 };
	struct kft_event exit = call_exit;
	bool holds;

	bytes_printf(&source->layouts, "3 \"node->mode\":u32 \"cmd + 1\":u32\n");
	exit.layout = 3;
	exit.values = (const u8 *)later;
	assert_holds("node->mode == MODE_ON", &call_entry, &exit, true);
	assert_holds("cmd + 1 == 3", &call_entry, NULL, true);
	assert_holds("cmd + 1 == 3", &call_entry, &exit, true);
	assert_int_equal(test("node->mode == MODE_OFF && $retval", &call_entry, NULL, &holds),
			 RECORDED_AT_EXIT);
	assert_holds("node->mode == MODE_OFF && $retval", &call_entry, &exit, true);
}

static void a_comparison_that_may_mislead_is_reported(void **state)
{
	struct kft_event entry = call_entry, exit = { .type = KFT_REC_EXIT, .retval = 0xffffffea };
	u32 cut[1 + KFT_STRING_MAX / sizeof(u32)] = { FETCHED(KFT_STRING_MAX, KFT_VALUE_CUT) };

	assert_contains(assert_holds("node->next->flag != 1", &entry, NULL, false),
			"in 1 of 1 calls a value is unreadable");
	bytes_printf(&source->layouts, "3 path:string\n");
	memset(cut + 1, 'a', KFT_STRING_MAX);
	entry.layout = 3;
	entry.values = (const u8 *)cut;
	entry.values_size = sizeof(cut);
	assert_contains(assert_holds("path ~ \"a*.c\"", &entry, NULL, false), "cut short");
	assert_string_equal(assert_holds("path ~ \"b*.c\"", &entry, NULL, false), "");

	entry = call_entry;
	entry.func = UNTYPED_ADDRESS;
	exit.func = UNTYPED_ADDRESS;
	assert_contains(assert_holds("$retval == -EINVAL", &entry, &exit, false), "(int)$retval");
	assert_contains(assert_holds("$retval >= 0", &entry, &exit, true), "never below 0");
	assert_string_equal(assert_holds("(int)$retval == -EINVAL", &entry, &exit, true), "");
}

static void assert_refused(const char *function, const char *text, bool is_condition,
			   const char *why)
{
	struct recorded_expr *expr = call_expr(function, text, is_condition);
	const char *said;
	int err;

	messages_begin();
	err = recorded_expr_check(expr, source);
	said = messages_end();
	recorded_expr_free(expr);
	assert_int_equal(err, -1);
	assert_contains(said, why);
}

static void an_error_names_the_option_that_records_the_value(void **state)
{
	/* In the last two, a fetched value's text is there, but as no operand. */
	static const char *const unrecorded[] = {
		"node->flag", "node->modes", "*node", "&span", "*(u32 *)arg", "path(node)",
		"((struct other *)node)->id", "current->flags", "*path@2", "big.b->mode",
		"arg - node->first - cmd", "*&node->span.last",
	};

	for (size_t i = 0; i < ARRAY_SIZE(unrecorded); i++) {
		char *hint __free(free) = xasprintf("record --arg 'f:%s'", unrecorded[i]);

		assert_refused("f", unrecorded[i], false, hint);
	}
	assert_refused("f", "cmd && !(((node)->flag & 4) == 0)", true, "--arg 'f:(node)->flag'");
	assert_refused("f", "cmd > *(u8 *)&node->span || arg", true, "'f:*(u8 *)&node->span'");
	assert_refused("f", "(char *)arg == \"a\"", true, "--arg 'f:(char *)arg'");
	assert_refused("f", "$retval->flag", false, "--out 'f:$retval->flag'");
	assert_refused("f", "cdm", false, "no parameter 'cdm'; it has node, cmd, span, big, path, arg");
	assert_refused("f", "span.lats", false, "did you mean last?");
	assert_refused("f", "node->mode == MODE_OF", true, "did you mean MODE_O");
	assert_refused("f", "cmd == FIONBIO", true, "no constant 'FIONBIO'");
	assert_refused("untyped", "cmd", false, "--debuginfo PATH -l 'untyped'");
	assert_refused("g*", "arg1", false, "no function in the trace matches 'g*'");
	assert_refused("f", "$arg9", false, "no parameter '$arg9'; it has node, cmd, span, big, path, arg\n");
	assert_refused("f", "$arg1->flag", false, "the parameter's name for argN");
	source->info.graph = false;
	bytes_printf(&source->layouts, "3 \"$retval\":x64[4]\n");
	assert_refused("f", "$retval < 0", true, "record --graph -l 'f'");
}

static void calls_without_the_value_are_counted(void **state)
{
	struct recorded_expr *expr = call_expr("*", "cmd", false);
	struct kft_event other = call_entry, exit = call_exit;
	struct recorded_value value;

	other.func = UNTYPED_ADDRESS;
	exit.func = UNTYPED_ADDRESS;
	assert_int_equal(recorded_expr_read(expr, source, &call_entry, NULL, &value),
			 RECORDED_VALUE);
	assert_int_equal(recorded_expr_read(expr, source, &other, &exit, &value), RECORDED_MISSING);
	messages_begin();
	assert_int_equal(recorded_expr_finish(expr), 0);
	assert_contains(messages_end(), "'cmd' does not fit 1 of 2 calls");

	other = (struct kft_event){ .type = KFT_REC_ENTRY, .func = F_ADDRESS };
	assert_int_equal(recorded_expr_read(expr, source, &other, NULL, &value), RECORDED_MISSING);
	messages_begin();
	assert_int_equal(recorded_expr_finish(expr), -1);
	assert_contains(messages_end(), "--arg '*:cmd'");
	recorded_expr_free(expr);
}

#define TEST(name)	cmocka_unit_test_setup_teardown(name, open_source, close_source)

int main(void)
{
	const struct CMUnitTest tests[] = {
		TEST(values_print_as_in_a_report),
		TEST(a_function_without_types_has_registers),
		TEST(keys_ignore_the_type),
		TEST(conditions_mean_what_they_do_at_capture),
		TEST(the_exit_is_asked_for_only_if_it_decides),
		TEST(a_string_of_the_exit_stands_for_an_unreadable_one),
		TEST(a_value_fetched_twice_has_one_meaning),
		TEST(a_comparison_that_may_mislead_is_reported),
		TEST(an_error_names_the_option_that_records_the_value),
		TEST(calls_without_the_value_are_counted),
	};

	return cmocka_run_group_tests_name("recorded", tests, NULL, NULL);
}
