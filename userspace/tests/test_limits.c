// SPDX-License-Identifier: GPL-2.0
/* Each limit of Documentation/limits.md that needs no kernel: at it, and one past it. */
#include "base/bytes.h"
#include "base/memory.h"
#include "expr/rule.h"
#include "file/chunk.h"
#include "file/recording.h"
#include "file/types.h"
#include "kmod/lib/fetch_spec.h"
#include "tests/prototype.h"
#include "tests/test.h"

/* The text is @start, @open so many times, @middle, and @close as many times. */
struct limit {
	unsigned int most;
	const char *start, *open, *middle, *close;
	const char *why;
};

static char *text_at(const struct limit *limit, unsigned int count)
{
	struct bytes text = { 0 };
	unsigned int i;

	bytes_printf(&text, "%s", limit->start);
	for (i = 0; i < count; i++)
		bytes_printf(&text, "%s", limit->open);
	bytes_printf(&text, "%s", limit->middle);
	for (i = 0; i < count; i++)
		bytes_printf(&text, "%s", limit->close);
	return (char *)text.data;
}

static void check(const struct limit *limits, size_t count,
		  int (*parse)(const char *text, struct kft_parse_error *error))
{
	for (; count--; limits++) {
		char *at = text_at(limits, limits->most), *past = text_at(limits, limits->most + 1);
		struct kft_parse_error error = { 0 };

		if (parse(at, &error))
			fail_msg("%s: %s", at, error.why);
		assert_int_equal(parse(past, &error), -EINVAL);
		assert_contains(error.why, limits->why);
		free(at);
		free(past);
	}
}

static int parse_settings(const char *text, struct kft_parse_error *error)
{
	static const struct kft_registers registers = KFT_X86_64_REGISTERS;
	struct kft_spec_room room;
	struct kft_fetch_spec settings = kft_fetch_spec_in(&room, text);

	return kft_fetch_spec_parse(&settings, &registers, error);
}

static int parse_spec(enum spec_kind kind, const char *text, struct kft_parse_error *error)
{
	struct signature *signature = signature_new(&prototype, ARCH_X86_64);
	struct rule rule = { .scope = { NULL, &prototype, signature, false } };
	int err = rule_add(&rule, kind, text, error);

	rule_free(&rule);
	signature_free(signature);
	return err;
}

static int parse_arg(const char *text, struct kft_parse_error *error)
{
	return parse_spec(SPEC_ARG, text, error);
}

static int parse_if(const char *text, struct kft_parse_error *error)
{
	return parse_spec(SPEC_IF, text, error);
}

static void limits_of_settings(void **state)
{
	static const struct limit limits[] = {
		{ 48, "", "$arg1 ", "", "", "more than 48 values" },
		{ 127, "\"", "n", "\"=$arg1", "", "at most 127" },
		{ 127, "", "n", "=$arg1", "", "at most 127" },
		{ 0, "+0($arg1):u8[1008]", " $arg1:u8", "", "", "1012 fit" },
		{ 8, "", "+0(", "$arg1", ")", "more than 8 levels" },
		{ 0, "+2147483647($arg1)", " +2147483648($arg1)", "", "", "under 2 GiB" },
		{ 0, "$arg256", " $arg257", "", "", "to $arg256" },
		{ 0, "$stack255", " $stack256", "", "", "to $stack255" },
		{ 0, "return $arg1 $arg2 $arg3 $arg4 $arg5 $arg6", " $arg7", "", "", "at most 6" },
		{ 31, "if 1", " || 1", "", "", "more than 32 comparisons" },
		{ 16, "if ", "(", "1", ")", "more than 16 levels" },
		{ 127, "if $comm == \"", "x", "\"", "", "at most 127" },
	};

	check(limits, ARRAY_SIZE(limits), parse_settings);
}

static void limits_of_expressions(void **state)
{
	static const struct limit limits[] = {
		{ 124, "cmd", " ", "", "", "at most 127" },
		{ 8, "node", "->next", "", "", "more than 8 pointers" },
	};

	check(limits, ARRAY_SIZE(limits), parse_arg);
}

static void limits_of_conditions(void **state)
{
	static const struct limit limits[] = {
		{ 1021, "cmd", " ", "", "", "at most 1024" },
		{ 31, "cmd", " || cmd", "", "", "more than 32 comparisons" },
		{ 16, "", "(", "cmd == 1", ")", "more than 16 levels" },
		{ 16, "", "!", "cmd", "", "more than 16 levels" },
		{ 127, "path == \"", "x", "\"", "", "at most 127" },
	};

	check(limits, ARRAY_SIZE(limits), parse_if);
}

/* What is refused leaves the rule as it was, and there is always room for "never". */
static void limits_hold_for_a_whole_rule(void **state)
{
	struct kft_parse_error error = { 0 };
	struct rule rule = { 0 };
	unsigned int i;
	char *text;

	for (i = 1; i <= KFT_SAVED_MAX + 1; i++) {
		text = xasprintf("arg%u", i);
		assert_int_equal(rule_add(&rule, SPEC_OUT, text, &error),
				 i <= KFT_SAVED_MAX ? 0 : -EINVAL);
		free(text);
	}
	assert_contains(error.why, "at most 6 words");
	assert_int_equal(rule.nr_values, KFT_SAVED_MAX);
	assert_int_equal(rule.bytes[true], KFT_SAVED_MAX * 12);

	for (i = 0; i < KFT_TESTS_MAX / 4; i++)
		assert_int_equal(rule_add(&rule, SPEC_IF, "arg1 || arg2 || arg3 || arg4", &error), 0);
	assert_int_equal(rule_add(&rule, SPEC_IF, "arg5", &error), -EINVAL);
	assert_null(strstr(rule.condition, "arg5"));
	assert_int_equal(rule_add(&rule, SPEC_IF, "0", &error), 0);
	assert_string_equal(rule.condition, "0");
	rule_free(&rule);
}

static bool is_sound(u32 size, u32 cpu)
{
	struct bytes contents = { xcalloc(size, 1), size, size }, packed = { 0 };
	ZSTD_CCtx *zstd = ZSTD_createCCtx();
	bool sound;

	chunk_pack(zstd, (struct chunk_head){ .cpu = cpu }, &contents, 1, &packed);
	sound = chunk_head_is_sound((const struct chunk_head *)packed.data);
	ZSTD_freeCCtx(zstd);
	bytes_free(&contents);
	bytes_free(&packed);
	return sound;
}

static void limits_of_chunks(void **state)
{
	struct bytes large = { .size = (64 << 20) + 1 };
	struct recording recording = { 0 };

	assert_true(is_sound(64 << 20, 8191));
	assert_false(is_sound((64 << 20) + 1, 0));
	assert_false(is_sound(1, 8192));

	messages_begin();
	assert_int_equal(recording_add_chunk(&recording, CHUNK_NAMES, &large), -1);
	assert_contains(messages_end(), "67108865 bytes are too many");
}

static bool loads_chain(u64 length)
{
	struct signatures *signatures = types_new();
	struct bytes contents = { 0 };
	bool loaded;
	u64 i;

	for (i = 0; i < length; i++) {
		const u64 before_name[] = { TYPES_TYPE, 5 * sizeof(u64) + 1, TYPE_POINTER };
		const u64 after_name[] = { 8, 0, i, 0 };

		bytes_add(&contents, before_name, sizeof(before_name));
		bytes_add(&contents, "", 1);
		bytes_add(&contents, after_name, sizeof(after_name));
	}
	loaded = types_load(signatures, &contents);
	signatures_free(signatures);
	return loaded;
}

static void limits_of_types(void **state)
{
	assert_true(loads_chain(256));
	assert_false(loads_chain(257));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(limits_of_settings),
		cmocka_unit_test(limits_of_expressions),
		cmocka_unit_test(limits_of_conditions),
		cmocka_unit_test(limits_hold_for_a_whole_rule),
		cmocka_unit_test(limits_of_chunks),
		cmocka_unit_test(limits_of_types),
	};

	return cmocka_run_group_tests_name("limits", tests, NULL, NULL);
}
