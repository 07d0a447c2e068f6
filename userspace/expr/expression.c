// SPDX-License-Identifier: GPL-2.0
/* Parses a C expression into an operand, by recursive descent. */
#include <stdint.h>
#include <stdlib.h>

#include "expr/expression.h"

#define RAW_ARGUMENTS	32

#define INTEGER(text, bytes, sign) \
	{ TYPE_INTEGER, text, .size = bytes, .align = bytes, .is_signed = sign }

static const struct type void_type = { TYPE_VOID, .name = "void" };
static const struct type number_type = INTEGER("long", 8, true);

/* A register of unknown type is shown in hexadecimal, as a pointer is. */
static const struct type raw_type = { TYPE_POINTER, .size = 8, .align = 8, .target = &void_type };

/* Casts to these need no debug info. */
static const struct type basic_types[] = {
	{ TYPE_INTEGER, "char", .size = 1, .align = 1, .is_char = true },
	INTEGER("signed char", 1, true), INTEGER("unsigned char", 1, false),
	INTEGER("short", 2, true), INTEGER("unsigned short", 2, false),
	INTEGER("int", 4, true), INTEGER("unsigned int", 4, false), INTEGER("unsigned", 4, false),
	INTEGER("long", 8, true), INTEGER("unsigned long", 8, false),
	INTEGER("long long", 8, true), INTEGER("unsigned long long", 8, false),
	INTEGER("s8", 1, true), INTEGER("s16", 2, true), INTEGER("s32", 4, true),
	INTEGER("s64", 8, true), INTEGER("u8", 1, false), INTEGER("u16", 2, false),
	INTEGER("u32", 4, false), INTEGER("u64", 8, false),
};

bool parser_take(struct parser *parser, const char *token)
{
	parser->at += strspn(parser->at, " \t");
	if (strncmp(parser->at, token, strlen(token)))
		return false;
	parser->at += strlen(token);
	return true;
}

size_t parser_name(struct parser *parser)
{
	size_t size = 0;

	parser_take(parser, "");
	if (isdigit((u8)*parser->at))
		return 0;
	while (isalnum((u8)parser->at[size]) || parser->at[size] == '_' || parser->at[size] == '$')
		size++;
	return size;
}

static bool take_name(struct parser *parser, char name[EXPRESSION_MAX + 1])
{
	size_t size = parser_name(parser);

	snprintf(name, EXPRESSION_MAX + 1, "%.*s", (int)size, parser->at);
	parser->at += size;
	return size;
}

static int expect(struct parser *parser, const char *token)
{
	if (parser_take(parser, token))
		return 0;
	return kft_reject(parser->error, parser->at, "expected '%s'", token);
}

/* The operand_*() functions do not know where in the text they failed, so this sets that. */
static int fail_at(struct parser *parser, const char *at, int err)
{
	if (err)
		parser->error->at = at;
	return err;
}

static int parse_number(struct parser *parser, u64 *value)
{
	bool negative = parser_take(parser, "-");
	const char *at = parser->at;
	char *end;

	if (!negative && at[0] == '\'' && isprint((u8)at[1]) && at[1] != '\\' && at[2] == '\'') {
		*value = (u8)at[1];
		parser->at += 3;
		return 0;
	}
	if (!isdigit((u8)*at))
		return kft_reject(parser->error, at, "expected a number");
	errno = 0;
	*value = strtoull(at, &end, 0);
	parser->at = end + strspn(end, "uUlL");
	if (errno || isalnum((u8)*parser->at))
		return kft_reject(parser->error, at, "this is no number of up to 64 bits");
	if (negative)
		*value = -*value;
	return 0;
}

/* Without @slot the caller wants only the type, so the operand's kind does not matter. */
static int from_slot(struct operand *operand, const struct slot *slot, const struct type *type)
{
	operand->type = type;
	operand->slot = slot;
	operand->kind = slot ? OPERAND_SLOT : OPERAND_MEMORY;
	return 0;
}

static int from_register(struct operand *operand, const char *prefix, const char *name)
{
	operand->type = &raw_type;
	operand->kind = OPERAND_WORD;
	sprintf(operand->base, "%s%s", prefix, name);
	return 0;
}

static int find_result(const struct scope *scope, struct operand *operand,
		       struct kft_parse_error *error)
{
	const struct slot *slot = scope->signature ? &scope->signature->result : NULL;
	const struct type *type = slot ? slot->type :
				  scope->prototype ? scope->prototype->result : NULL;

	if (!scope->at_return)
		return kft_reject(error, NULL, "$retval is known only at return; use --out");
	if (!type)
		return from_register(operand, "", "$retval");
	if (type_plain(type)->kind == TYPE_VOID)
		return kft_reject(error, NULL, "this function returns nothing");
	return from_slot(operand, slot, type);
}

static bool is_raw_argument(const char *name)
{
	char *end;

	return !strncmp(name, "arg", 3) && name[3] >= '1' && name[3] <= '9' &&
	       strtoul(name + 3, &end, 10) <= RAW_ARGUMENTS && !*end;
}

static int find_name(const struct scope *scope, const char *name, struct operand *operand,
		     struct kft_parse_error *error)
{
	const struct signature *signature = scope->signature;
	const struct prototype *prototype = scope->prototype;
	struct suggestions suggestions = { .wanted = name };
	unsigned int i;

	if (!strcmp(name, "$retval"))
		return find_result(scope, operand, error);
	for (i = 0; prototype && i < prototype->nr_parameters; i++) {
		const struct slot *slot = signature ? &signature->parameters[i] : NULL;
		const char *own = slot ? slot->name : prototype->parameters[i].name;
		char numbered[16];

		sprintf(numbered, "arg%u", i + 1);
		if (!strcmp(own ?: numbered, name))
			return from_slot(operand, slot, prototype->parameters[i].type);
		if (own)
			suggestions_offer(&suggestions, own);
	}
	if (!signature && is_raw_argument(name))
		return from_register(operand, "$", name);
	if (!prototype)
		return kft_reject(error, NULL,
				  "the parameters are unknown here; use arg1, arg2... for the registers, or give --debuginfo PATH");
	return kft_reject(error, NULL, "there is no parameter '%s'%s", name,
			  did_you_mean(&suggestions));
}

static const struct type *find_type(const struct scope *scope, const char *name)
{
	size_t i;

	if (!strcmp(name, "void"))
		return &void_type;
	for (i = 0; i < ARRAY_SIZE(basic_types); i++) {
		if (!strcmp(name, basic_types[i].name))
			return &basic_types[i];
	}
	return scope->types && *name ? types_find(scope->types, name) : NULL;
}

static bool is_qualifier(const char *word)
{
	return !strcmp(word, "const") || !strcmp(word, "volatile") || !strcmp(word, "__user");
}

/* Parses a cast after its '('. If there is none, *@type is NULL and the parser has not moved. */
static int parse_cast(struct parser *parser, const struct type **type)
{
	char word[EXPRESSION_MAX + 1], name[CONDITION_MAX + 2] = "";
	unsigned int stars = 0, nr_words = 0;
	struct parser ahead = *parser;
	struct operand unused;
	size_t size = 0;

	*type = NULL;
	while (take_name(&ahead, word)) {
		if (!is_qualifier(word))
			size += (size_t)sprintf(name + size, "%s%s", nr_words++ ? " " : "", word);
	}
	while (parser_take(&ahead, "*"))
		stars++;
	if (!nr_words || !parser_take(&ahead, ")"))
		return 0;
	if (nr_words == 1 && !stars && !find_name(parser->scope, name, &unused, parser->error))
		return 0;
	*type = find_type(parser->scope, name);
	if (!*type && nr_words == 1 && !stars && !parser_name(&ahead))
		return 0;
	if (!*type)
		return kft_reject(parser->error, parser->at,
				  "'%.100s' is not among this function's types", name);
	while (stars--)
		*type = type_pointer_to(*type);
	parser->at = ahead.at;
	return 0;
}

static int parse_member(struct parser *parser, struct operand *operand)
{
	char name[EXPRESSION_MAX + 1];
	const char *at;

	parser_take(parser, "");
	at = parser->at;
	if (!take_name(parser, name))
		return kft_reject(parser->error, at, "expected the name of a member");
	return fail_at(parser, at,
		       operand_member(operand, parser->scope->types, name, parser->error));
}

static int follow(struct parser *parser, const char *at, struct operand *operand, u64 index)
{
	return fail_at(parser, at,
		       operand_index(operand, parser->scope->types, (s64)index, parser->error));
}

static int parse_suffixes(struct parser *parser, struct operand *operand)
{
	u64 index = 0;
	int err = 0;

	while (!err) {
		const char *at = parser->at;

		if (parser_take(parser, "->"))
			err = follow(parser, at, operand, 0) ?: parse_member(parser, operand);
		else if (parser_take(parser, "."))
			err = parse_member(parser, operand);
		else if (parser_take(parser, "["))
			err = parse_number(parser, &index) ?: expect(parser, "]") ?:
			      follow(parser, at, operand, index);
		else
			break;
		if (!err && (index > INT32_MAX && -index > INT32_MAX))
			err = kft_reject(parser->error, at, "this index is too large");
	}
	return err;
}

int parser_operand(struct parser *parser, struct operand *operand)
{
	struct kft_parse_error *error = parser->error;
	char name[EXPRESSION_MAX + 1];
	const struct type *type;
	const char *at;

	parser_take(parser, "");
	at = parser->at;
	*operand = (struct operand){ .type = &number_type };
	if (parser_take(parser, "*"))
		return parser_operand(parser, operand) ?: follow(parser, at, operand, 0);
	if (parser_take(parser, "&"))
		return parser_operand(parser, operand) ?:
		       fail_at(parser, at, operand_address(operand, error));
	if (parser_take(parser, "(")) {
		if (parse_cast(parser, &type))
			return -EINVAL;
		if (type)
			return parser_operand(parser, operand) ?:
			       fail_at(parser, at, operand_cast(operand, type, error));
		return parser_operand(parser, operand) ?: expect(parser, ")") ?:
		       parse_suffixes(parser, operand);
	}
	if (take_name(parser, name))
		return fail_at(parser, at, find_name(parser->scope, name, operand, error)) ?:
		       parse_suffixes(parser, operand);
	if (isdigit((u8)*at) || *at == '-' || *at == '\'')
		return parse_number(parser, &operand->offset);
	return kft_reject(error, at, "expected a parameter or a number");
}

static int parse_whole(const struct scope *scope, const char *text, struct operand *operand,
		       struct kft_parse_error *error)
{
	struct parser parser = { scope, text, error };

	if (strlen(text) > EXPRESSION_MAX)
		return kft_reject(error, text + EXPRESSION_MAX,
				  "an expression has at most %d characters", EXPRESSION_MAX);
	if (parser_operand(&parser, operand))
		return -EINVAL;
	parser_take(&parser, "");
	if (*parser.at)
		return kft_reject(error, parser.at, "expected '->', '.', '[' or the end");
	return 0;
}

/* Whether to record a string. A char array of known size may lack a NUL, so it is copied whole. */
static bool is_string(const struct operand *operand)
{
	const struct type *type = type_plain(operand->type);

	return operand_is_text(operand) && type_is_plain_char(type_target(type)) &&
	       (type->kind == TYPE_POINTER || !type->count);
}

int expression_compile(const struct scope *scope, const char *text, struct fetch *fetch,
		       struct kft_parse_error *error)
{
	struct operand operand = { 0 };
	int err = parse_whole(scope, text, &operand, error);

	if (err)
		return err;
	err = is_string(&operand) ? operand_fetch_text(&operand, fetch, error) :
				    operand_fetch(&operand, fetch, error);
	error->at = text;
	return err;
}

const struct type *expression_type(struct unit *types, const struct prototype *prototype,
				   const char *text)
{
	struct scope scope = { .types = types, .prototype = prototype, .at_return = true };
	struct operand operand = { 0 };
	struct kft_parse_error error = { 0 };

	return parse_whole(&scope, text, &operand, &error) ? NULL : operand.type;
}
