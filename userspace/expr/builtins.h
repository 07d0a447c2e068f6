/* SPDX-License-Identifier: GPL-2.0 */
/* The kernel's macros and functions that an expression can use. The parser is past the '('. */
#ifndef EXPR_BUILTINS_H
#define EXPR_BUILTINS_H

#include "expr/parser.h"

/* @name stands at @at in the text. */
int builtin_parse(struct parser *parser, const char *at, const char *name, struct operand *operand);

/* path() gives text that lies nowhere in memory, so it cannot be part of a larger expression. */
int builtin_parse_path(struct parser *parser, struct operand *operand);

#endif /* EXPR_BUILTINS_H */
