// SPDX-License-Identifier: GPL-2.0
#include "base/memory.h"
#include "expr/known.h"

#define BLANKS	" \t"

static const char *skip_blanks(const char *at)
{
	return at + strspn(at, BLANKS);
}

static bool is_word(char c)
{
	return isalnum((u8)c) || c == '_' || c == '$';
}

static bool is_arrow(const char *at)
{
	return at[0] == '-' && at[1] == '>';
}

static bool is_suffix(const char *at)
{
	return *at == '.' || *at == '[' || is_arrow(at);
}

/* Returns the end of @text at @at, or NULL if something else is there. */
static const char *match(const char *text, const char *at)
{
	const char *start = at;

	for (text = skip_blanks(text); *text; text = skip_blanks(text + 1)) {
		at = skip_blanks(at);
		if (*at++ != *text)
			return NULL;
	}
	if (at == start || (is_word(at[-1]) && (is_word(*at) || *skip_blanks(at) == '(')))
		return NULL;
	return at;
}

/* A '-' after a cast counts as a difference, which only makes a match stricter. */
static enum looseness looseness_of(const char *text)
{
	const char *at = skip_blanks(text);
	enum looseness found = strchr("*&-", *at) ? LOOSE_PREFIX : LOOSE_SUFFIX;
	bool after_operand = false;
	int depth = 0;

	if (match("path(", at))
		return LOOSE_WHOLE;
	for (; *at; at = skip_blanks(at + 1)) {
		const char *next = skip_blanks(at + 1);

		depth += (*at == '(' || *at == '[') - (*at == ')' || *at == ']');
		if (depth)
			continue;
		if (*at == '@')
			return LOOSE_WHOLE;
		if (after_operand && (*at == '+' || *at == '-') && !is_arrow(at))
			found = LOOSE_SUM;
		else if (*at == ')' && *next && !is_suffix(next))
			found = MAX(found, LOOSE_PREFIX);
		after_operand = is_word(*at) || *at == ')' || *at == ']';
	}
	return found;
}

/* Whether the operator at @next would take only the last part of an expression that is so loose. */
static bool splits(const char *next, enum looseness looseness)
{
	if (is_suffix(next))
		return looseness > LOOSE_SUFFIX;
	return (*next == '+' || *next == '-') && looseness > LOOSE_SUM;
}

/* Returns the end of "P->" at @at, if @text is "*P". */
static const char *match_target(const char *text, const char *at)
{
	const char *end;

	if (*text != '*' || looseness_of(text + 1) != LOOSE_SUFFIX)
		return NULL;
	end = match(text + 1, at);
	return end && is_arrow(skip_blanks(end)) ? skip_blanks(end) + strlen("->") : NULL;
}

bool known_take(struct parser *parser, enum looseness level, struct operand *operand,
		bool *at_member)
{
	const struct known *known = parser->scope->known;
	const char *longest = parser->at;

	for (unsigned int i = 0; known && i < known->count; i++) {
		const char *text = known->values[i].text, *end = match(text, parser->at);
		enum looseness looseness = end ? looseness_of(text) : LOOSE_SUFFIX;
		bool is_target = !end;

		end = end ?: match_target(text, parser->at);
		if (!end || end <= longest || MAX(looseness, LOOSE_PREFIX) != level ||
		    splits(skip_blanks(end), looseness))
			continue;
		longest = end;
		*at_member = is_target;
		*operand = (struct operand){ known->values[i].type, .kind = OPERAND_MEMORY };
		sprintf(operand->base, "$stack%u", i);
	}
	if (longest == parser->at)
		return false;
	parser->at = longest;
	return true;
}

int known_index(const struct operand *operand)
{
	if (operand->kind != OPERAND_MEMORY || strncmp(operand->base, "$stack", strlen("$stack")))
		return -1;
	return (int)strtol(operand->base + strlen("$stack"), NULL, 10);
}

int known_lacks(struct parser *parser, const char *at)
{
	parser->scope->known->lack = (struct lack){ .at = at };
	return kft_reject(parser->error, at, "this was not recorded");
}

int known_check_target(struct parser *parser, const char *at, const struct operand *operand)
{
	const struct known *known = parser->scope->known;
	int index = known_index(operand);

	if (!known || type_plain(operand->type)->kind != TYPE_POINTER ||
	    (index >= 0 && known->values[index].has_text && operand_is_text(operand)))
		return 0;
	return known_lacks(parser, at);
}

/* Whether the character at @at belongs to a comparison, '!', '&&' or '||'. */
static bool separates(const char *condition, const char *at)
{
	const char *before = at;

	while (before > condition && strchr(BLANKS, *--before))
		;
	if (*at == '&')
		return at[1] == '&' || (at > condition && at[-1] == '&') || is_word(*before) ||
		       *before == ']' ||
		       (*before == ')' && before > condition && before[-1] != '*');
	return *at == '>' ? *before != '-' : !!strchr("=!<~|", *at);
}

char *operand_around(const char *condition, const char *at)
{
	const char *start = at, *end = at;
	int open = 0;

	while (start > condition && !separates(condition, start - 1))
		start--;
	start = skip_blanks(start);
	while (*end && !separates(condition, end))
		end++;
	for (at = start; at < end; at++)
		open += (*at == '(') - (*at == ')');
	/* The parentheses that are left over belong to groups of comparisons. */
	for (; open > 0 && *start == '('; open--)
		start = skip_blanks(start + 1);
	while (end > start && (strchr(BLANKS, end[-1]) || (open < 0 && end[-1] == ')')))
		open += *--end == ')';
	return xasprintf("%.*s", (int)MAX(end - start, 0), start);
}
