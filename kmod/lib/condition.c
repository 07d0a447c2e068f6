// SPDX-License-Identifier: GPL-2.0
/*
 * Compiles a condition into a list of tests, each of which names the test that comes next for
 * either result. Evaluating it then needs no stack, and reads only the memory that decides it.
 */
#include "fetch_spec.h"

/*
 * The jumps out of a subexpression that have no target yet, by the subexpression's result. Bit
 * 2 * N + R stands for the jump that test N takes when its own result is R.
 */
struct jumps {
	u64 if_true, if_false;
};

static void patch_jumps(struct kft_fetch_spec *spec, u64 jumps, u8 to)
{
	unsigned int bit;

	for (bit = 0; bit < 2U * spec->nr_tests; bit++)
		if (jumps >> bit & 1)
			spec->tests[bit / 2].next[bit % 2] = to;
}

static int parse_operand(struct kft_parser *parser, struct kft_fetch *fetch)
{
	const struct kft_fetch_spec *spec = parser->spec;
	const char *start;
	size_t size;

	kft_parser_skip_blanks(parser);
	start = parser->at;
	size = kft_identifier_size(start);
	if (size) {
		const struct kft_fetch_arg *value = kft_find_value(spec, 0, start, size);

		if (!value || value >= spec->values + spec->nr_entry)
			return kft_reject(parser->error, start,
					  "no value of this name is read at entry");
		*fetch = value->fetch;
		parser->at += size;
	} else if (kft_parse_operand(parser, fetch)) {
		return -EINVAL;
	}
	if (fetch->type.count)
		return kft_reject(parser->error, start, "an array cannot be compared");
	return 0;
}

static int take_operator(struct kft_parser *parser)
{
	static const char *const signs[] = {
		[KFT_EQ] = "==", [KFT_NE] = "!=", [KFT_LE] = "<=", [KFT_GE] = ">=",
		[KFT_LT] = "<", [KFT_GT] = ">", [KFT_BITS] = "&", [KFT_GLOB] = "~",
	};
	size_t i;

	kft_parser_skip_blanks(parser);
	for (i = 0; i < ARRAY_SIZE(signs) && strncmp(parser->at, "&&", 2) != 0; i++)
		if (kft_parser_take(parser, signs[i]))
			return (int)i;
	return -1;
}

static int parse_comparison(struct kft_parser *parser, struct kft_test *test)
{
	const char *start = parser->at;
	int operator = take_operator(parser);

	/* An operand that stands alone means "!= 0". */
	test->operator = operator < 0 ? KFT_NE : (u8)operator;
	test->right.type.size = 8;
	if (test->left.type.form == KFT_FORM_STRING) {
		if ((operator != KFT_EQ && operator != KFT_NE && operator != KFT_GLOB) ||
		    !kft_parser_take(parser, "\""))
			return kft_reject(parser->error, start,
					  "a string takes ==, != or ~, and then \"TEXT\"");
		return kft_parse_quoted(parser, KFT_STRING_MAX - 1, &test->text);
	}
	if (operator >= 0 && parse_operand(parser, &test->right))
		return -EINVAL;
	if (operator == KFT_GLOB || test->right.type.form == KFT_FORM_STRING)
		return kft_reject(parser->error, start, "the left side is not a string");
	test->is_signed = test->left.type.form == KFT_FORM_SIGNED ||
			  test->right.type.form == KFT_FORM_SIGNED;
	return 0;
}

static int parse_test(struct kft_parser *parser, struct jumps *jumps)
{
	struct kft_fetch_spec *spec = parser->spec;
	struct kft_test *test = spec->tests + spec->nr_tests;

	if (spec->nr_tests == KFT_TESTS_MAX)
		return kft_reject(parser->error, parser->at, "more than %d comparisons",
				  KFT_TESTS_MAX);
	*test = (struct kft_test){ 0 };
	jumps->if_false = 1ULL << 2 * spec->nr_tests++;
	jumps->if_true = jumps->if_false << 1;
	return parse_operand(parser, &test->left) ?: parse_comparison(parser, test);
}

static int parse_or(struct kft_parser *parser, struct jumps *jumps, unsigned int depth);

static int parse_factor(struct kft_parser *parser, struct jumps *jumps, unsigned int depth)
{
	bool negated = false;
	int err;

	while (kft_parser_take(parser, "!"))
		negated = !negated;
	if (!kft_parser_take(parser, "("))
		err = parse_test(parser, jumps);
	else if (depth == KFT_CONDITION_DEPTH)
		err = kft_reject(parser->error, parser->at - 1, "more than %d levels of '('",
				 KFT_CONDITION_DEPTH);
	else if (parse_or(parser, jumps, depth + 1))
		err = -EINVAL;
	else
		err = kft_parser_take(parser, ")") ? 0 :
		      kft_reject(parser->error, parser->at, "expected ')', '&&' or '||'");
	if (!err && negated)
		*jumps = (struct jumps){ jumps->if_false, jumps->if_true };
	return err;
}

static int parse_and(struct kft_parser *parser, struct jumps *jumps, unsigned int depth)
{
	int err = parse_factor(parser, jumps, depth);

	while (!err && kft_parser_take(parser, "&&")) {
		u64 if_false = jumps->if_false;

		patch_jumps(parser->spec, jumps->if_true, parser->spec->nr_tests);
		err = parse_factor(parser, jumps, depth);
		jumps->if_false |= if_false;
	}
	return err;
}

static int parse_or(struct kft_parser *parser, struct jumps *jumps, unsigned int depth)
{
	int err = parse_and(parser, jumps, depth);

	while (!err && kft_parser_take(parser, "||")) {
		u64 if_true = jumps->if_true;

		patch_jumps(parser->spec, jumps->if_false, parser->spec->nr_tests);
		err = parse_and(parser, jumps, depth);
		jumps->if_true |= if_true;
	}
	return err;
}

int kft_parse_condition(struct kft_parser *parser)
{
	struct jumps jumps = { 0, 0 };

	if (parse_or(parser, &jumps, 0))
		return -EINVAL;
	if (*parser->at)
		return kft_reject(parser->error, parser->at,
				  "expected a comparison, '&&', '||' or the end: 'if' comes last");
	patch_jumps(parser->spec, jumps.if_true, KFT_COND_TRUE);
	patch_jumps(parser->spec, jumps.if_false, KFT_COND_FALSE);
	return 0;
}
