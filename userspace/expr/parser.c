// SPDX-License-Identifier: GPL-2.0
#include <stdint.h>
#include <stdlib.h>

#include "expr/basic_types.h"
#include "expr/builtins.h"
#include "expr/known.h"

bool parser_take(struct parser *parser, const char *token)
{
	parser->at += strspn(parser->at, " \t");
	if (strncmp(parser->at, token, strlen(token)))
		return false;
	parser->at += strlen(token);
	return true;
}

static bool is_next(const struct parser *parser, const char *token)
{
	struct parser ahead = *parser;

	return parser_take(&ahead, token);
}

int parser_expected(struct parser *parser, const char *what)
{
	/* Of two that begin alike, the longer comes first. */
	static const char *const others[] = {
		"&&", "||", "<<", ">>", "*", "/", "%", "|", "^", "~", "?", "&",
	};

	parser_take(parser, "");
	for (size_t i = 0; i < ARRAY_SIZE(others); i++) {
		if (!is_next(parser, others[i]))
			continue;
		return kft_reject(parser->error, parser->at, "the operator '%s' is not supported%s",
				  others[i], strchr("&~", *others[i]) || i < 2 ? " here" :
					     "; there are only + and -");
	}
	return kft_reject(parser->error, parser->at, "expected %s", what);
}

int parser_expect(struct parser *parser, const char *token)
{
	char quoted[8];

	snprintf(quoted, sizeof(quoted), "'%s'", token);
	return parser_take(parser, token) ? 0 : parser_expected(parser, quoted);
}

int parser_fail_at(struct parser *parser, const char *at, int err)
{
	if (err)
		parser->error->at = at;
	return err;
}

static bool take_word(struct parser *parser, char word[KFT_VALUE_NAME_MAX + 1])
{
	size_t size = 0;

	parser_take(parser, "");
	if (isdigit((u8)*parser->at))
		return false;
	while (isalnum((u8)parser->at[size]) || parser->at[size] == '_' || parser->at[size] == '$')
		size++;
	snprintf(word, KFT_VALUE_NAME_MAX + 1, "%.*s", (int)size, parser->at);
	parser->at += size;
	return size;
}

static bool take_name(struct parser *parser, struct name *name)
{
	struct parser ahead = *parser;

	if (!take_word(&ahead, name->owner) || !parser_take(&ahead, "::") ||
	    !take_word(&ahead, name->text)) {
		name->owner[0] = '\0';
		return take_word(parser, name->text);
	}
	*parser = ahead;
	return true;
}

/* The first type that C allows for a number with this spelling, and that holds it. */
static const struct type *literal_type(u64 value, bool decimal, const char *suffix, size_t size)
{
	bool is_long = memchr(suffix, 'l', size) || memchr(suffix, 'L', size);
	bool is_unsigned = memchr(suffix, 'u', size) || memchr(suffix, 'U', size);

	if (!is_long && value <= (is_unsigned || !decimal ? UINT32_MAX : INT32_MAX))
		return integer_type(sizeof(u32), !is_unsigned && value <= INT32_MAX);
	return integer_type(sizeof(u64), !is_unsigned && value <= INT64_MAX);
}

static int parse_number(struct parser *parser, struct operand *operand)
{
	u64 *value = &operand->offset;
	const char *at = parser->at;
	char *end;

	if (at[0] == '\'' && isprint((u8)at[1]) && at[1] != '\\' && at[2] == '\'') {
		*value = (u8)at[1];
		parser->at += 3;
		return 0;
	}
	if (!isdigit((u8)*at))
		return parser_expected(parser, "a name or a number");
	errno = 0;
	*value = strtoull(at, &end, 0);
	parser->at = end + strspn(end, "uUlL");
	if (errno || isalnum((u8)*parser->at))
		return kft_reject(parser->error, at, "this is no number of up to 64 bits");
	operand->type = literal_type(*value, *at != '0', end, (size_t)(parser->at - end));
	return 0;
}

static bool is_qualifier(const char *word)
{
	return !strcmp(word, "const") || !strcmp(word, "volatile") || !strcmp(word, "__user") ||
	       !strcmp(word, "__rcu") || !strcmp(word, "__force");
}

/* Joins the words of a type's name, and returns how many there are. */
static unsigned int take_type_name(struct parser *parser, struct name *name)
{
	unsigned int count = 0;
	struct name word;

	*name = (struct name){ 0 };
	while (take_name(parser, &word)) {
		size_t size = strlen(name->text);

		if (is_qualifier(word.text))
			continue;
		if (*word.owner)
			memcpy(name->owner, word.owner, sizeof(word.owner));
		if (count++ && size < KFT_VALUE_NAME_MAX)
			name->text[size++] = ' ';
		snprintf(name->text + size, sizeof(name->text) - size, "%s", word.text);
	}
	return count;
}

int parser_type(struct parser *parser, struct operand *operand)
{
	const char *at = parser->at + strspn(parser->at, " \t");
	struct name name;

	if (!take_type_name(parser, &name) || is_next(parser, "("))
		return kft_reject(parser->error, at,
				  "expected the name of a type; typeof is not supported");
	if (!scope_find_type(parser->scope, &name, operand, parser->error))
		return 0;
	return parser->scope->known ? known_lacks(parser, at) : parser_fail_at(parser, at, -EINVAL);
}

/* Whether "(@name)" casts what follows, which C decides by knowing whether @name is a type. */
static bool casts_next(const struct parser *parser, const struct name *name)
{
	const char *next = parser->at + strspn(parser->at, " \t");
	struct kft_parse_error unused;
	struct operand type;

	if (scope_has_parameter(parser->scope, name->text) || !*next ||
	    is_next(parser, "->") || is_next(parser, "&&"))
		return false;
	if (strchr("*&-", *next))
		return !scope_find_type(parser->scope, name, &type, &unused);
	return isalnum((u8)*next) || strchr("_$('", *next);
}

/* Parses a cast after its '('. If there is none, @to->type is NULL and the parser has not moved. */
static int parse_cast(struct parser *parser, struct operand *to)
{
	struct parser ahead = *parser;
	unsigned int stars = 0, nr_words;
	struct name name;

	to->type = NULL;
	nr_words = take_type_name(&ahead, &name);
	while (parser_take(&ahead, "*"))
		stars++;
	if (nr_words && parser_take(&ahead, "(") && parser_take(&ahead, "*") &&
	    is_next(&ahead, ")"))
		return kft_reject(parser->error, parser->at,
				  "a cast to a pointer to an array or a function is not supported; for an array, write *(%.60s *)POINTER@COUNT",
				  name.text);
	if (nr_words && basic_type(name.text) && is_next(&ahead, "["))
		return kft_reject(parser->error, parser->at,
				  "a cast to an array is not supported; write *(%s *)POINTER@COUNT",
				  name.text);
	if (!nr_words || ahead.at[-1] == '(' || !parser_take(&ahead, ")") ||
	    (nr_words == 1 && !stars && !casts_next(&ahead, &name)))
		return 0;
	if (parser_type(parser, to))
		return -EINVAL;
	while (stars--)
		to->type = type_pointer_to(to->type);
	parser->at = ahead.at;
	return 0;
}

static int parse_member(struct parser *parser, struct operand *operand)
{
	const char *at = parser->at + strspn(parser->at, " \t");
	char name[KFT_VALUE_NAME_MAX + 1];

	if (!take_word(parser, name))
		return kft_reject(parser->error, at, "expected the name of a member");
	return parser_fail_at(parser, at, operand_member(operand, name, parser->error));
}

/* Applies the '[', '->' or '*' at @at. */
static int follow(struct parser *parser, const char *at, struct operand *operand, s64 index)
{
	return known_check_target(parser, at, operand) ?:
	       parser_fail_at(parser, at, operand_index(operand, index, parser->error));
}

/* Parses an index after its '['. Only a constant one is checked against the array's size. */
static int parse_index(struct parser *parser, const char *at, struct operand *operand)
{
	struct kft_parse_error *error = parser->error;
	struct operand index;

	if (parser_operand(parser, &index) || parser_expect(parser, "]"))
		return -EINVAL;
	if (index.kind != OPERAND_NUMBER)
		return known_check_target(parser, at, operand) ?:
		       parser_fail_at(parser, at, operand_add(operand, &index, false, error)) ?:
		       follow(parser, at, operand, 0);
	if (index.offset > INT32_MAX && -index.offset > INT32_MAX)
		return kft_reject(error, at, "this index is too large");
	return follow(parser, at, operand, (s64)index.offset);
}

static int parse_suffixes(struct parser *parser, struct operand *operand)
{
	int err = 0;

	while (!err) {
		const char *at = parser->at;

		if (parser_take(parser, "->"))
			err = follow(parser, at, operand, 0) ?: parse_member(parser, operand);
		else if (parser_take(parser, "."))
			err = parse_member(parser, operand);
		else if (parser_take(parser, "["))
			err = parse_index(parser, at, operand);
		else
			break;
	}
	return err;
}

int parser_member(struct parser *parser, struct operand *operand)
{
	return parse_member(parser, operand) ?: parse_suffixes(parser, operand);
}

/* Before '@', a void pointer counts as a pointer to bytes. */
static int dereference(struct parser *parser, const char *at, struct operand *operand)
{
	const struct type *type = type_plain(operand->type);
	const struct type *target = type->kind == TYPE_POINTER ? type_target(type) : NULL;

	if (target && type_plain(target)->kind == TYPE_VOID && is_next(parser, "@") &&
	    operand_cast(operand, type_pointer_to(&byte_type), parser->error))
		return parser_fail_at(parser, at, -EINVAL);
	return follow(parser, at, operand, 0);
}

/* The error for a name that a recorded call lacks is left to the owner of the known values. */
static int no_such_name(struct parser *parser, const char *at, const struct name *name)
{
	const struct operand *compared = parser->compared;

	if (!parser->scope->known ||
	    (compared && type_plain(compared->type)->kind == TYPE_ENUM && isupper((u8)*name->text)))
		return parser_fail_at(parser, at, -EINVAL);
	known_lacks(parser, at);
	parser->scope->known->lack.is_name = true;
	return -EINVAL;
}

static int parse_name(struct parser *parser, const char *at, const struct name *name,
		      struct operand *operand, bool for_address)
{
	if (parser_take(parser, "("))
		return parser->scope->known ? known_lacks(parser, at) :
					      builtin_parse(parser, at, name->text, operand);
	if (scope_find_value(parser->scope, name, parser->compared, operand, parser->error))
		return no_such_name(parser, at, name);
	if (operand->type != &untyped_global || for_address)
		return 0;
	return kft_reject(parser->error, at,
			  "the debug info has no type for '%.40s'; give DWARF with --debuginfo, or cast its address, as in *(long *)&%.*s",
			  name->text, (int)(parser->at - at), at);
}

static bool is_function(const struct operand *operand)
{
	const struct type *target = operand->type->target;

	return operand->kind == OPERAND_WORD && target && target->kind == TYPE_FUNCTION;
}

static int parse_unary(struct parser *parser, struct operand *operand, bool for_address)
{
	const char *at = parser->at + strspn(parser->at, " \t");
	struct kft_parse_error *error = parser->error;
	struct operand other;
	struct name name;
	bool at_member;

	*operand = (struct operand){ .type = &int_type };
	if (known_take(parser, LOOSE_PREFIX, operand, &at_member))
		return at_member ? parser_member(parser, operand) : parse_suffixes(parser, operand);
	if (parser_take(parser, "*"))
		return parse_unary(parser, operand, false) ?: dereference(parser, at, operand);
	if (*at == '&' && parser->scope->known)
		return known_lacks(parser, at);
	if (parser_take(parser, "&"))
		return parse_unary(parser, operand, true) ?: is_function(operand) ? 0 :
		       parser_fail_at(parser, at, operand_address(operand, error));
	if (parser_take(parser, "-"))
		return parse_unary(parser, &other, false) ?:
		       parser_fail_at(parser, at, operand_add(operand, &other, true, error));
	if (parser_take(parser, "(")) {
		if (parse_cast(parser, &other))
			return -EINVAL;
		if (!other.type)
			return parser_operand(parser, operand) ?: parser_expect(parser, ")") ?:
			       parse_suffixes(parser, operand);
		if (parse_unary(parser, operand, false) ||
		    parser_fail_at(parser, at, operand_cast(operand, other.type, error)))
			return -EINVAL;
		operand->types = other.types;
		return 0;
	}
	if (take_name(parser, &name))
		return parse_name(parser, at, &name, operand, for_address) ?:
		       parse_suffixes(parser, operand);
	return parse_number(parser, operand);
}

int parser_operand(struct parser *parser, struct operand *operand)
{
	bool unused;
	int err = known_take(parser, LOOSE_SUM, operand, &unused) ? 0 :
		  parse_unary(parser, operand, false);

	while (!err && (parser_take(parser, "+") || parser_take(parser, "-"))) {
		const char *at = parser->at - 1;
		struct operand right;

		err = parse_unary(parser, &right, false) ?:
		      parser_fail_at(parser, at,
				     operand_add(operand, &right, *at == '-', parser->error));
	}
	return err;
}

int parser_expression(struct parser *parser, struct operand *operand)
{
	struct parser ahead = *parser;
	struct operand count;
	const char *at;
	bool is_element = is_next(parser, "*"), unused;

	if (known_take(parser, LOOSE_WHOLE, operand, &unused))
		return 0;
	if (parser_take(&ahead, "path") && parser_take(&ahead, "(")) {
		if (parser->scope->known)
			return known_lacks(parser, ahead.at - 1);
		parser->at = ahead.at;
		return builtin_parse_path(parser, operand);
	}
	if (parser_operand(parser, operand))
		return -EINVAL;
	for (at = parser->at; at[-1] == ' ' || at[-1] == '\t'; at--)
		;
	is_element |= at[-1] == ']';
	if (!parser_take(parser, "@"))
		return 0;
	at = parser->at - 1;
	/* gdb would repeat the pointer or the array itself, which is hardly ever what is meant. */
	if (!is_element)
		return kft_reject(parser->error, at,
				  "'@' takes the first element on its left, as in *pointer@count or array[0]@count");
	return parser_operand(parser, &count) ?:
	       parser_fail_at(parser, at, operand_repeat(operand, &count, parser->error));
}
