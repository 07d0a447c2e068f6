/* SPDX-License-Identifier: GPL-2.0 */
/* Compiles the C expressions of --arg, --out and --if to the syntax of the module's fetch specs. */
#ifndef EXPR_EXPRESSION_H
#define EXPR_EXPRESSION_H

#include "expr/parser.h"

#define EXPRESSION_MAX	KFT_VALUE_NAME_MAX
#define CONDITION_MAX	1024

/* All functions here that take @error return 0, or -EINVAL with it filled in. */

/* Parses all of @text. */
int expression_parse(const struct scope *scope, const char *text, struct operand *operand,
		     struct kft_parse_error *error);

/* Fetches an operand in the form in which it is recorded. */
int expression_fetch(const struct operand *operand, struct fetch *fetch,
		     struct kft_parse_error *error);

/*
 * Returns the type in which to show the recorded value of the --arg or --out expression @text, or
 * NULL if @text is no expression. The module has already shifted and widened a bit-field to this
 * type. A value whose layout says "string" or "ustring" is shown as a string.
 */
const struct type *expression_type(struct unit *types, const struct prototype *prototype,
				   const char *text);

/* Sets *@condition to the module's form of @text, for the caller to free. */
int condition_compile(const struct scope *scope, const char *text, char **condition,
		      struct kft_parse_error *error);

#endif /* EXPR_EXPRESSION_H */
