/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The parser's part in an expression on a recorded call. No memory can be read then, so every value
 * is one of a list, and is recognised by its text. Number N becomes the memory at "$stackN".
 */
#ifndef EXPR_KNOWN_H
#define EXPR_KNOWN_H

#include "expr/parser.h"
#include "kmod/lib/fetch_spec.h"

#define KNOWN_MAX	KFT_STACK_WORDS_MAX

struct known_value {
	const char *text;		/* a name, or the expression that fetched it */
	const struct type *type;
	bool has_text;			/* it is a pointer, and the text behind it is known too */
};

/* If the parser's error is at @at, its cause is a value that is not in the list. */
struct lack {
	const char *at;
	bool is_name;			/* it is the name at that position */
};

struct known {
	struct known_value values[KNOWN_MAX];	/* of two with one text, the first counts */
	unsigned int count;
	/* Returns whether @name is a constant, and then fills in @operand. */
	bool (*find_constant)(struct known *known, const char *name, bool or_function,
			      struct operand *operand);
	struct lack lack;
};

/* How loosely the outermost operator of an expression binds. */
enum looseness { LOOSE_SUFFIX, LOOSE_PREFIX, LOOSE_SUM, LOOSE_WHOLE };

/*
 * Moves past the longest known value that comes next, whatever its blanks, if that binds as
 * loosely as @level says. LOOSE_PREFIX covers LOOSE_SUFFIX. Returns whether there was one. A known
 * "*p" also serves for "p->member": the parser is then past the arrow, and *@at_member is set.
 */
bool known_take(struct parser *parser, enum looseness level, struct operand *operand,
		bool *at_member);

/* The number of the value that @operand is a part of, or -1. */
int known_index(const struct operand *operand);

/* Fails, because what stands at @at is not among the known values. */
int known_lacks(struct parser *parser, const char *at);

/* Fails if the scope has known values, and @operand points to memory that is not among them. */
int known_check_target(struct parser *parser, const char *at, const struct operand *operand);

/* Returns the operand of a comparison in which @at lies, for the caller to free. */
char *operand_around(const char *condition, const char *at);

#endif /* EXPR_KNOWN_H */
