/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Parses a C expression into an operand, by recursive descent. The functions that return an int
 * give 0, or -EINVAL with the parser's error filled in.
 */
#ifndef EXPR_PARSER_H
#define EXPR_PARSER_H

#include "expr/scope.h"

struct parser {
	const struct scope *scope;
	const char *at;
	struct kft_parse_error *error;
	const struct operand *compared;		/* on the right of a comparison, its left side */
};

/* Moves past blanks, and past @token if it is next. */
bool parser_take(struct parser *parser, const char *token);

/* Fails with "expected @what", unless what is next is a part of C that is not supported. */
int parser_expected(struct parser *parser, const char *what);
int parser_expect(struct parser *parser, const char *token);

/* Gives an error of the operand_*() and scope_*() functions its position, and returns @err. */
int parser_fail_at(struct parser *parser, const char *at, int err);

/* A sum of terms. */
int parser_operand(struct parser *parser, struct operand *operand);

/* An operand, or one of the two forms that no operator may follow: A@COUNT and path(A). */
int parser_expression(struct parser *parser, struct operand *operand);

/* A type's name without stars, into the @type and @types of @operand. */
int parser_type(struct parser *parser, struct operand *operand);

/* A member's name, and then any further members and indexes. */
int parser_member(struct parser *parser, struct operand *operand);

#endif /* EXPR_PARSER_H */
