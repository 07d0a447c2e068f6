/* SPDX-License-Identifier: GPL-2.0 */
/* An operand is a C value, described by how the module can fetch it. C's operators act on it. */
#ifndef EXPR_OPERAND_H
#define EXPR_OPERAND_H

#include "base/suggestions.h"
#include "debuginfo/typedb.h"
#include "kmod/lib/parse_error.h"
#include "types/signature.h"

#define FETCH_TEXT_MAX	256

struct operand {
	const struct type *type;
	enum {
		OPERAND_NUMBER,		/* @offset itself */
		OPERAND_WORD,		/* what @base fetches, plus @offset */
		OPERAND_MEMORY,		/* at @offset from the address that @base fetches */
		OPERAND_SLOT,		/* at @offset in @slot */
	} kind;
	char base[FETCH_TEXT_MAX];
	unsigned int depth;		/* of the parentheses in @base */
	const struct slot *slot;
	u64 offset;
	u32 shift, width;		/* of a bit-field; else 0 */
	bool user;			/* the memory, or what the word points to, is user memory */
	bool via_copy;			/* reached through a parameter's copy in memory */
};

/* What the names in an expression refer to, in one function. Any of the pointers may be NULL. */
struct scope {
	struct unit *types;
	const struct prototype *prototype;
	const struct signature *signature;
	bool at_return;
};

/* One value of a fetch spec, as "FETCH:TYPE", and the bytes that it takes in a record. */
struct fetch {
	char text[FETCH_TEXT_MAX + 64];
	u64 size;
	bool via_copy;		/* it is read from a by-value copy that the function may change */
};

/* Returns "; did you mean ...?" or "". The text is valid until the next call. */
const char *did_you_mean(const struct suggestions *suggestions);

/* The result lasts as long as @target. */
const struct type *type_pointer_to(const struct type *target);

/* These return 0, or -EINVAL with the reason in @error but no position. */
int operand_member(struct operand *operand, struct unit *types, const char *name,
		   struct kft_parse_error *error);
int operand_index(struct operand *operand, struct unit *types, s64 index,
		  struct kft_parse_error *error);
int operand_address(struct operand *operand, struct kft_parse_error *error);
int operand_cast(struct operand *operand, const struct type *type, struct kft_parse_error *error);
int operand_fetch(const struct operand *operand, struct fetch *fetch,
		  struct kft_parse_error *error);

/* Fetches the text in an array of characters, or behind a pointer to them. */
bool operand_is_text(const struct operand *operand);
int operand_fetch_text(const struct operand *operand, struct fetch *fetch,
		       struct kft_parse_error *error);

/* Fetches one piece of a value of type @whole. */
void piece_fetch(const struct piece *piece, const struct type *whole, struct fetch *fetch);

#endif /* EXPR_OPERAND_H */
