// SPDX-License-Identifier: GPL-2.0
/*
 * Finds a tracepoint's fields in its format. libtraceevent can do that, but a damaged format
 * crashes it, so it runs only in the process of tracepoint_text.c.
 */
#include <limits.h>
#include <stdio.h>

#include "base/array.h"
#include "trace/tracepoints.h"

#define FIELDS_MOST	256
#define WORD		"abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_"
#define NAME_MOST	128

static bool has_word(const char *text, const char *word)
{
	size_t size = strlen(word);

	for (const char *at = text; (at = strstr(at, word)); at++) {
		if (!strspn(at + size, WORD) && (at == text || !strchr(WORD, at[-1])))
			return true;
	}
	return false;
}

static bool is_item_size(unsigned long size)
{
	return size == 1 || size == 2 || size == 4 || size == 8;
}

/* An array of any other type is taken as bytes. */
static u8 item_size_of(const char *type)
{
	static const struct { const char *word; u8 size; } types[] = {
		{ "long", 8 }, { "u64", 8 }, { "s64", 8 }, { "__u64", 8 }, { "uint64_t", 8 },
		{ "short", 2 }, { "u16", 2 }, { "s16", 2 }, { "__u16", 2 }, { "uint16_t", 2 },
		{ "int", 4 }, { "u32", 4 }, { "s32", 4 }, { "__u32", 4 }, { "uint32_t", 4 },
	};

	for (size_t i = 0; i < ARRAY_SIZE(types); i++) {
		if (has_word(type, types[i].word))
			return types[i].size;
	}
	return 1;
}

/* @length is what stood between the brackets after the name, or NULL. */
static void classify(struct tracepoint_field *field, const char *type, const char *length)
{
	unsigned long count = length ? strtoul(length, NULL, 10) : 0;
	bool is_pointer = strchr(type, '*');

	if (field->size == 4 && has_word(type, "__data_loc"))
		field->place = TRACEPOINT_DATA_LOC;
	else if (field->size == 4 && has_word(type, "__rel_loc"))
		field->place = TRACEPOINT_REL_LOC;
	if (!length && !field->place && is_item_size(field->size)) {
		field->kind = is_pointer ? TRACEPOINT_POINTER : TRACEPOINT_NUMBER;
		field->item_size = (u8)field->size;
		return;
	}
	field->kind = has_word(type, "char") && !has_word(type, "unsigned") && !is_pointer ?
		      TRACEPOINT_TEXT : TRACEPOINT_ARRAY;
	field->item_size = is_pointer ? 8 : item_size_of(type);
	if (count && !(field->size % count) && is_item_size(field->size / count))
		field->item_size = (u8)(field->size / count);
}

static struct tracepoint_field *field_named(const struct tracepoint *tracepoint, const char *name)
{
	size_t size = strspn(name, WORD);

	for (size_t i = 0; i < tracepoint->nr_fields; i++) {
		struct tracepoint_field *field = &tracepoint->fields[i];

		if (!strncmp(field->name, name, size) && !field->name[size])
			return field;
	}
	return NULL;
}

/* A line is "\tfield:TYPE NAME[LENGTH];\toffset:N;\tsize:N;\tsigned:N;". */
static void parse_field(struct tracepoint *tracepoint, const char *line)
{
	struct tracepoint_field field = { 0 };
	char type[256], *name, *length = NULL;
	unsigned int offset, size, is_signed;

	if (sscanf(line, " field:%255[^;]; offset:%5u; size:%5u; signed:%1u;", type, &offset, &size,
		   &is_signed) != 4 || offset > USHRT_MAX || size > USHRT_MAX)
		return;
	name = type + strlen(type);
	if (name[-1] == ']' && strchr(type, '[')) {
		name = strchr(type, '[');
		length = name + 1;
		*name = '\0';
	}
	while (name > type && strchr(WORD, name[-1]))
		name--;
	if (!*name || strlen(name) > NAME_MOST || field_named(tracepoint, name) ||
	    (offset < KFT_TRACEPOINT_HEAD && !strncmp(name, "common_", strlen("common_"))))
		return;
	field.name = xstrdup(name);
	field.offset = (u16)offset;
	field.size = (u16)size;
	field.is_signed = is_signed;
	*name = '\0';
	classify(&field, type, length);
	array_add(tracepoint->fields, tracepoint->nr_fields, field);
}

/* Returns the comma after the argument at @at, or the end of the text. */
static char *argument_end(char *at)
{
	int depth = 0;

	for (char quote = 0; *at && (quote || depth || *at != ','); at++) {
		if (quote && *at == '\\' && at[1])
			at++;
		else if (quote ? *at == quote : *at == '"' || *at == '\'')
			quote = quote ? 0 : *at;
		else if (!quote)
			depth += (*at == '(' || *at == '{') - (*at == ')' || *at == '}');
	}
	return at;
}

static char *next_argument(char **rest)
{
	char *argument = *rest, *end = argument_end(argument);

	*rest = end + !!*end;
	*end = '\0';
	return argument;
}

/* Learns from the @conversion, such as "pS", with which @argument is printed. */
static void refine(struct tracepoint *tracepoint, const char *argument, const char *conversion)
{
	static const char *const leads[] = { "REC->", "__get_dynamic_array(" };
	bool as_bytes = *conversion == 'p' || strstr(argument, "__print_hex") ||
			strstr(argument, "__print_array");
	struct tracepoint_field *field = NULL;
	const char *name = NULL, *rest;

	for (size_t i = 0; i < ARRAY_SIZE(leads) && !field; i++) {
		name = strstr(argument, leads[i]);
		name = name ? name + strlen(leads[i]) : NULL;
		field = name ? field_named(tracepoint, name) : NULL;
	}
	if (!field)
		return;
	if (field->kind == TRACEPOINT_TEXT && as_bytes)
		field->kind = TRACEPOINT_ARRAY;
	/* The field must be the whole argument, but for a cast. */
	rest = name + strlen(field->name);
	if (field->kind > TRACEPOINT_POINTER || field->size != sizeof(u64) ||
	    rest[strspn(rest, " )\n")] || strpbrk(argument, "+?"))
		return;
	if (*conversion == 'p')
		field->kind = conversion[1] && strchr("sSfFB", conversion[1]) ? TRACEPOINT_FUNCTION :
										TRACEPOINT_POINTER;
	else if (*conversion == 's' && field->kind == TRACEPOINT_POINTER)
		field->kind = TRACEPOINT_CONSTANT;
	tracepoint->has_addresses |= field->kind > TRACEPOINT_POINTER;
}

static void parse_print(struct tracepoint *tracepoint, char *rest)
{
	const char *at = next_argument(&rest);

	while ((at = strchr(at, '%')) && *++at) {
		for (; *at && strchr("-+ #.*0123456789hlLzZt", *at); at++) {
			if (*at == '*')
				next_argument(&rest);
		}
		if (*at != '%')
			refine(tracepoint, next_argument(&rest), at);
		at += !!*at;
	}
}

void tracepoint_parse(struct tracepoint *tracepoint)
{
	char *copy __free(free) = xstrdup(tracepoint->format), *rest = copy;

	while (rest && strncmp(rest, "print fmt:", strlen("print fmt:"))) {
		const char *line = strsep(&rest, "\n");

		if (tracepoint->nr_fields < FIELDS_MOST)
			parse_field(tracepoint, line);
	}
	if (rest)
		parse_print(tracepoint, rest);
}
