// SPDX-License-Identifier: GPL-2.0
/* Reads the names of error codes from C headers. */
#include <fnmatch.h>

#include "base/array.h"
#include "base/file.h"
#include "calls/conventions.h"

#define BLANKS		" \t"
#define SPACES		BLANKS "\n"
#define CODE_NAME_MAX	128

static void blank_comments_and_strings(char *at)
{
	while (*at) {
		size_t size = 0;

		if (at[0] == '/' && at[1] == '*') {
			const char *end = strstr(at + 2, "*/");

			size = end ? (size_t)(end + 2 - at) : strlen(at);
		} else if (at[0] == '/' && at[1] == '/') {
			size = strcspn(at, "\n");
		} else if (at[0] == '\\' && at[1] == '\n') {
			size = 2;
		} else if (at[0] == '"') {
			size = 1 + strcspn(at + 1, "\"\n");
			size += at[size] == '"';
		}
		memset(at, ' ', size);
		at += size ?: 1;
	}
}

static const char *skip(const char *at, const char *set)
{
	return at + strspn(at, set);
}

static size_t word_size(const char *at)
{
	size_t size = 0;

	while (isalnum((unsigned char)at[size]) || at[size] == '_')
		size++;
	return size;
}

/* Parses a number, perhaps in parentheses. Nothing else may come before one of the @ends. */
static bool literal(const char *at, const char *ends, u64 *value)
{
	char *end;

	at = skip(at, BLANKS "(");
	if (!isdigit((unsigned char)at[*at == '-']))
		return false;
	*value = strtoull(at, &end, 0);
	return strchr(ends, *skip(skip(end, "uUlL"), strchr(ends, '\n') ? BLANKS ")" : SPACES ")"));
}

static void add(struct codes *codes, const char *name, u64 value)
{
	size_t size = word_size(name);

	if (!size || size > CODE_NAME_MAX)
		return;
	array_add(codes->all, codes->count, (struct code_name){
		xasprintf("%.*s", (int)size, name), value
	});
}

static const char *parse_enum(struct codes *codes, const char *at)
{
	bool known = true;
	u64 value = 0;

	at = skip(at, SPACES);
	at = skip(at + word_size(at), SPACES);
	if (*at != '{')
		return at;
	do {
		const char *name = skip(at + 1, SPACES);

		at = skip(name + word_size(name), SPACES);
		/* After an expression, a macro or a directive, counting on would be a guess. */
		if (*at == '=')
			known = literal(at + 1, ",}", &value);
		else if (*at != ',' && *at != '}')
			known = false;
		if (known)
			add(codes, name, value++);
		at += strcspn(at, ",}");
	} while (*at == ',');
	return at;
}

static bool is_word(const char *at, size_t size, const char *word)
{
	return size == strlen(word) && !memcmp(at, word, size);
}

static bool is_code_macro(const char *at, size_t size)
{
	for (const struct status_type *row = status_types; row->name; row++) {
		if (row->macro && is_word(at, size, row->macro))
			return true;
	}
	return false;
}

void codes_parse(struct codes *codes, char *text)
{
	const char *at = text;

	unify_lines(text);
	blank_comments_and_strings(text);
	while (*at) {
		size_t size = word_size(at);
		const char *name, *rest;
		u64 value;

		if (is_word(at, size, "enum")) {
			at = parse_enum(codes, at + size);
			continue;
		}
		if (is_word(at, size, "define")) {
			name = skip(at + size, BLANKS);
			rest = name + word_size(name);
			if (*rest != '(' && literal(rest, "\n", &value))
				add(codes, name, value);
		} else if (is_code_macro(at, size)) {
			name = skip(at + size, BLANKS "(");
			rest = skip(name + word_size(name), BLANKS);
			if (*rest == ',' && literal(rest + 1, ",", &value))
				add(codes, name, value);
		}
		at += size ?: 1;
	}
}

const char *codes_name(const struct codes *codes, const char *glob, u64 value, u64 size)
{
	u64 mask = size < sizeof(value) ? (1ULL << 8 * size) - 1 : ~0ULL;
	size_t i;

	for (i = 0; i < codes->count; i++) {
		const struct code_name *code = &codes->all[i];

		if (!((code->value ^ value) & mask) && !fnmatch(glob, code->name, 0))
			return code->name;
	}
	return NULL;
}
