// SPDX-License-Identifier: GPL-2.0
/* Prints types and prototypes as C declarations. */
#include "base/memory.h"
#include "base/message.h"
#include "types/type.h"

/* Damaged debug info can have a pointer that points to itself. */
#define MAX_DEPTH	32

static void replace(char **text, char *with)
{
	free(*text);
	*text = with;
}

static const char *keyword(const struct type *type)
{
	switch (type->kind) {
	case TYPE_STRUCT:
	case TYPE_OPAQUE:
		return "struct ";
	case TYPE_UNION:
		return "union ";
	case TYPE_ENUM:
		return "enum ";
	default:
		return "";
	}
}

static const char *base_name(const struct type *type)
{
	if (type->kind == TYPE_VOID)
		return "void";
	return type->name ?: *keyword(type) ? "{...}" : "?";
}

char *type_declaration(const struct type *type, const char *name)
{
	char *text = xstrdup(name ?: "");
	bool is_const = false;
	unsigned int depth;

	for (depth = 0; type && depth < MAX_DEPTH; depth++, type = type_target(type)) {
		if (type->kind == TYPE_CONST) {
			is_const = true;
		} else if (type->kind == TYPE_POINTER) {
			replace(&text, xasprintf("*%s%s%s", is_const ? "const" : "",
						 is_const && *text ? " " : "", text));
			is_const = false;
		} else if (type->kind == TYPE_ARRAY || type->kind == TYPE_FUNCTION) {
			if (*text == '*')
				replace(&text, xasprintf("(%s)", text));
			if (type->kind == TYPE_FUNCTION)
				replace(&text, xasprintf("%s()", text));
			else if (type->count)
				replace(&text, xasprintf("%s[%llu]", text,
							 (unsigned long long)type->count));
			else
				replace(&text, xasprintf("%s[]", text));
		} else {
			break;
		}
	}
	replace(&text, xasprintf("%s%s%s%s%s", is_const ? "const " : "", type ? keyword(type) : "",
				 type ? base_name(type) : "?", *text ? " " : "", text));
	return printable(text);
}

char *prototype_declaration(const struct prototype *prototype)
{
	char *text = xasprintf("%s(", prototype->name);
	unsigned int i;

	for (i = 0; i < prototype->nr_parameters - prototype->nr_saved; i++) {
		char *declared __free(free) = type_declaration(prototype->parameters[i].type,
							       prototype->parameters[i].name);

		replace(&text, xasprintf("%s%s%s", text, i ? ", " : "", declared));
	}
	if (prototype->variadic)
		replace(&text, xasprintf("%s%s...)", text, i ? ", " : ""));
	else
		replace(&text, xasprintf("%s%s)", text, i ? "" : "void"));
	if (prototype->result)
		replace(&text, type_declaration(prototype->result, text));
	return printable(text);
}

const char *gcc_spelling(const char *name)
{
	static const char *const spellings[][2] = {
		{ "short", "short int" },
		{ "unsigned short", "short unsigned int" },
		{ "long", "long int" },
		{ "unsigned long", "long unsigned int" },
		{ "long long", "long long int" },
		{ "unsigned long long", "long long unsigned int" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(spellings); i++) {
		if (!strcmp(name, spellings[i][0]))
			return spellings[i][1];
	}
	return NULL;
}
