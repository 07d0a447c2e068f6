// SPDX-License-Identifier: GPL-2.0
/* Translates a condition from C to the module's syntax, which has the same operators. */
#include "base/memory.h"
#include "expr/expression.h"
#include "expr/known.h"

/* The longer operators come first, so that "<=" is not read as "<". */
static const char *const comparisons[] = { "==", "!=", "<=", ">=", "<", ">", "&", "~" };

static const char *take_comparison(struct parser *parser)
{
	struct parser ahead = *parser;
	size_t i;

	if (parser_take(&ahead, "&&") || parser_take(&ahead, "<<") || parser_take(&ahead, ">>"))
		return NULL;
	for (i = 0; i < ARRAY_SIZE(comparisons); i++) {
		if (parser_take(parser, comparisons[i]))
			return comparisons[i];
	}
	return NULL;
}

/* C converts a constant to a 32-bit operand's type, but the module compares 64 bits. */
static void format_number(u64 value, const struct operand *other, const char *comparison,
			  char *text)
{
	const struct type *type = type_plain(other->type);
	bool is_signed = type->is_signed || type->size < 4 || other->kind == OPERAND_NUMBER;

	if (type->size == 4 && !other->width && !is_signed && (s64)value == (s32)value)
		value = (u32)value;
	if (type->size == 4 && is_signed && value == (u32)value && strchr("=!", *comparison))
		value = (u64)(s64)(s32)value;
	if ((is_signed && (s64)value < 0) || value < 4096)
		sprintf(text, "%lld", (s64)value);
	else
		sprintf(text, "0x%llx", value);
}

static int format_side(struct parser *parser, const char *at, const struct operand *side,
		       const struct operand *other, const char *comparison, struct fetch *fetch)
{
	if (side->kind == OPERAND_NUMBER) {
		format_number(side->offset, other, comparison, fetch->text);
		return 0;
	}
	if (!operand_fetch_number(side, fetch, parser->error))
		return 0;
	parser->error->at = at;
	return -EINVAL;
}

/* Parses a comparison with a string. The parser is just past the opening quote. */
static char *compare_text(struct parser *parser, const char *at, const struct operand *left,
			  const char *comparison)
{
	const char *text = parser->at;
	struct fetch fetch;
	int size = 0;

	while (text[size] && !iscntrl((u8)text[size]) && !strchr("\"\\", text[size]))
		size++;
	parser->at += size + (text[size] == '"');
	if (text[size] != '"')
		kft_reject(parser->error, text + size, "expected '\"'; a string has no escapes");
	else if (!strchr("=!~", *comparison))
		kft_reject(parser->error, text - 1, "a string is compared with ==, != or ~");
	else if (!operand_is_text(left))
		kft_reject(parser->error, text - 1, "the left side is not text; cast it to (char *)");
	else if (known_check_target(parser, at, left))
		return NULL;
	else if (operand_fetch_text(left, &fetch, parser->error))
		parser->error->at = at;
	else
		return xasprintf("%s %s \"%.*s\"", fetch.text, comparison, size, text);
	return NULL;
}

static char *parse_comparison(struct parser *parser, bool negated)
{
	const char *left_at = parser->at, *right_at, *comparison;
	struct fetch left_text, right_text;
	struct operand left, right;
	int err;

	if (parser_expression(parser, &left))
		return NULL;
	comparison = take_comparison(parser);
	if (!comparison)
		return format_side(parser, left_at, &left, &left, "!=", &left_text) ? NULL :
		       xstrdup(left_text.text);
	if (negated) {
		kft_reject(parser->error, parser->at - strlen(comparison),
			   "'!' applies to the left side alone; put the comparison in parentheses");
		return NULL;
	}
	if (parser_take(parser, "\""))
		return compare_text(parser, left_at, &left, comparison);
	right_at = parser->at;
	if (*comparison == '~') {
		kft_reject(parser->error, right_at, "expected a glob in double quotes");
		return NULL;
	}
	parser->compared = &left;
	err = parser_operand(parser, &right);
	parser->compared = NULL;
	if (err || format_side(parser, left_at, &left, &right, comparison, &left_text) ||
	    format_side(parser, right_at, &right, &left, comparison, &right_text))
		return NULL;
	return xasprintf("%s %s %s", left_text.text, comparison, right_text.text);
}

/* Returns @inner in parentheses, after @before. Frees @inner. */
static char *wrap(const char *before, char *inner)
{
	char *text = inner ? xasprintf("%s(%s)", before, inner) : NULL;

	free(inner);
	return text;
}

/* Prefixes @text, which it takes over, with a test that @side (of @size bytes) can be read. */
static char *guard(char *text, const char *side, int size)
{
	char *both;

	if (!memchr(side, '(', (size_t)size))
		return text;
	both = xasprintf("(%.*s == %.*s && %s)", size, side, size, side, text);
	free(text);
	return both;
}

/* Negates and frees @inner. Like any comparison, "(x & m) == 0" is false if x is unreadable. */
static char *equals_zero(char *inner)
{
	char *text = xasprintf("!(%s)", inner);
	const char *mask = strstr(inner, " & ");
	int depth = (int)strspn(inner, "(");

	if (mask && !strpbrk(inner, "!|\"") && !strstr(inner, "&&")) {
		text = guard(text, mask + 3, (int)strlen(mask + 3) - depth);
		text = guard(text, inner + depth, (int)(mask - inner) - depth);
	}
	free(inner);
	return text;
}

static char *parse_chain(struct parser *parser);

/* Parses a group after its '('. "(flags & 4) != 0" compiles to the group alone. */
static char *parse_group(struct parser *parser)
{
	char *inner = parse_chain(parser);
	const char *comparison, *at;
	struct operand zero;

	if (!inner)
		return NULL;
	if (!parser_take(parser, ")")) {
		parser_expected(parser, "')'");
		free(inner);
		return NULL;
	}
	comparison = take_comparison(parser);
	if (!comparison)
		return wrap("", inner);
	at = parser->at;
	if (strchr("=!", *comparison) && !parser_operand(parser, &zero) &&
	    zero.kind == OPERAND_NUMBER && !zero.offset)
		return *comparison == '=' ? equals_zero(inner) : wrap("", inner);
	kft_reject(parser->error, at, "a test in parentheses can only be compared to 0, with == or !=");
	free(inner);
	return NULL;
}

static char *parse_term(struct parser *parser, bool negated)
{
	struct known *known = parser->scope->known;
	struct kft_parse_error as_comparison;
	struct lack lack = { 0 };
	const char *start;
	char *text;

	if (parser_take(parser, "!"))
		return wrap("!", parse_term(parser, true));
	start = parser->at;
	text = parse_comparison(parser, negated);
	if (text || *start != '(')
		return text;

	/* A '(' begins an operand or a group. If both fail, report the one that got further. */
	as_comparison = *parser->error;
	if (known)
		lack = known->lack;
	parser->at = start + 1;
	text = parse_group(parser);
	if (text || (as_comparison.at <= parser->error->at && as_comparison.at > start + 1))
		return text;
	*parser->error = as_comparison;
	if (known)
		known->lack = lack;
	return NULL;
}

/* The module gives && and || the precedence that C does. */
static char *parse_chain(struct parser *parser)
{
	char *text = parse_term(parser, false);

	while (text && (parser_take(parser, "&&") || parser_take(parser, "||"))) {
		const char *joint = parser->at - 2;

		char *next __free(free) = parse_term(parser, false), *first __free(free) = text;

		text = next ? xasprintf("%s %.2s %s", first, joint, next) : NULL;
	}
	return text;
}

int condition_compile(const struct scope *scope, const char *text, char **condition,
		      struct kft_parse_error *error)
{
	struct parser parser = { scope, text, error, NULL };

	*condition = NULL;
	if (strlen(text) > CONDITION_MAX)
		return kft_reject(error, text, "a condition has at most %d characters",
				  CONDITION_MAX);
	*condition = parse_chain(&parser);
	if (*condition && !*parser.at)
		return 0;
	if (*condition)
		parser_expected(&parser, "a comparison, '&&', '||' or the end");
	free(*condition);
	*condition = NULL;
	return -EINVAL;
}
