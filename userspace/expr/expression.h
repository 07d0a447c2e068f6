/* SPDX-License-Identifier: GPL-2.0 */
/* Compiles the C expressions of --arg, --out and --if to the syntax of the module's fetch specs. */
#ifndef EXPR_EXPRESSION_H
#define EXPR_EXPRESSION_H

#include "expr/operand.h"
#include "kmod/lib/layout.h"

#define EXPRESSION_MAX	KFT_VALUE_NAME_MAX
#define CONDITION_MAX	1024

struct parser {
	const struct scope *scope;
	const char *at;
	struct kft_parse_error *error;
};

/* Moves past blanks, and past @token if it is next. */
bool parser_take(struct parser *parser, const char *token);

/* The length of the identifier that is next, or 0. */
size_t parser_name(struct parser *parser);

/* This and the two *_compile() functions return 0, or -EINVAL with the error filled in. */
int parser_operand(struct parser *parser, struct operand *operand);

int expression_compile(const struct scope *scope, const char *text, struct fetch *fetch,
		       struct kft_parse_error *error);

/*
 * Returns the type in which to show the recorded value of the --arg or --out expression @text, or
 * NULL if @text is not an expression over @prototype. The module has already shifted and widened a
 * bit-field to this type. A value whose layout says "string" or "ustring" is shown as a string.
 */
const struct type *expression_type(struct unit *types, const struct prototype *prototype,
				   const char *text);

/* Sets *@condition to the module's form of @text, for the caller to free. */
int condition_compile(const struct scope *scope, const char *text, char **condition,
		      struct kft_parse_error *error);

#endif /* EXPR_EXPRESSION_H */
