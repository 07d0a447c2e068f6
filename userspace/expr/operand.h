/* SPDX-License-Identifier: GPL-2.0 */
/*
 * An operand is a C value, described by how the module can fetch it. C's operators act on it.
 * Each function that takes @error returns 0, or -EINVAL with the reason but no position.
 */
#ifndef EXPR_OPERAND_H
#define EXPR_OPERAND_H

#include "base/suggestions.h"
#include "debuginfo/typedb.h"
#include "kmod/lib/parse_error.h"
#include "types/signature.h"

#define FETCH_TEXT_MAX	512

struct operand {
	const struct type *type;
	struct unit *types;		/* where to look for what @type only declares; or NULL */
	enum {
		OPERAND_NUMBER,		/* @offset itself */
		OPERAND_WORD,		/* what @base fetches, plus @offset */
		OPERAND_MEMORY,		/* at @offset from the address that @base fetches */
		OPERAND_SLOT,		/* at @offset in @slot */
		OPERAND_PATHNAME,	/* the text that @base gives; no operator takes it */
	} kind;
	char base[FETCH_TEXT_MAX];
	unsigned int depth;		/* how many pointers the outermost fetch of @base follows */
	const struct slot *slot;
	u64 offset;
	u32 shift, width;		/* of a bit-field; else 0 */
	bool user;			/* the memory, or what the word points to, is user memory */
	bool percpu;			/* the word is known to be a per-CPU pointer */
	bool on_this_cpu;		/* @base already leads to this CPU's copy */
	bool via_copy;			/* reached through a parameter's copy in memory */

	/* After '@', which no other operator may follow, @type is an array of the most elements. */
	bool counted;
	char count[FETCH_TEXT_MAX];	/* fetches their real number, unless that is a constant */
	bool count_is_signed;
};

/* One value of a fetch spec, as "FETCH:TYPE", and the bytes that it takes in a record. */
struct fetch {
	char text[2 * FETCH_TEXT_MAX + 128];
	u64 size;
	bool via_copy;		/* it is read from a by-value copy that the function may change */
	bool is_string;		/* in memory, up to a zero byte */
	bool counted;		/* the user has said how long it is */
};

/* Returns "; did you mean ...?" or "". The text is valid until the next call. */
const char *did_you_mean(const struct suggestions *suggestions);

/* Gives "'TYPE' WHY" as the reason. */
int reject_type(struct kft_parse_error *error, const struct type *type, const char *why);

/* operand.c: members, elements, addresses and casts. */

int operand_member(struct operand *operand, const char *name, struct kft_parse_error *error);
int operand_index(struct operand *operand, s64 index, struct kft_parse_error *error);
int operand_address(struct operand *operand, struct kft_parse_error *error);
int operand_cast(struct operand *operand, const struct type *type, struct kft_parse_error *error);

/* Turns an array into a pointer to its first element, and leaves anything else as it is. */
int operand_decay(struct operand *operand, struct kft_parse_error *error);

/* Turns an OPERAND_SLOT into a word or memory, by finding the parameter's piece that holds it. */
int operand_resolve(struct operand *operand, struct kft_parse_error *error);

/* Turns an operand of 8 bytes into an OPERAND_WORD, so that it can be used as an address. */
int operand_load(struct operand *operand, struct kft_parse_error *error);

/* Turns a per-CPU pointer into the address of the current CPU's copy. */
int operand_this_cpu(struct operand *operand, struct kft_parse_error *error);

/* The arguments may point into the old base. */
__printf(3, 4)
int operand_set_base(struct operand *operand, struct kft_parse_error *error, const char *format,
		     ...);

/* Prints the location of an OPERAND_MEMORY, as "+OFFSET(BASE)". */
int operand_memory(const struct operand *operand, char text[FETCH_TEXT_MAX + 16],
		   struct kft_parse_error *error);

/* The definition of @type, if it is only declared and the operand's types have one. */
const struct type *operand_complete(const struct operand *operand, const struct type *type);

/* arithmetic.c: '+', '-' and '@'. The result replaces @left, and @right may be changed. */

int operand_add(struct operand *left, struct operand *right, bool subtract,
		struct kft_parse_error *error);
int operand_repeat(struct operand *left, const struct operand *count,
		   struct kft_parse_error *error);

/* Applies one of the module's functions, such as "add", to two numbers. The type stays. */
int operand_compute(struct operand *left, const char *function, const struct operand *right,
		    struct kft_parse_error *error);

/* fetch.c: the text for the module. */

/* Fetches the bytes of the value. */
int operand_fetch(const struct operand *operand, struct fetch *fetch,
		  struct kft_parse_error *error);

/* Fetches a scalar as the number that it means, to compare it or to compute with it. */
int operand_fetch_number(const struct operand *operand, struct fetch *fetch,
			 struct kft_parse_error *error);

/* Fetches the elements of an operand that is @counted. */
int operand_fetch_counted(const struct operand *operand, struct fetch *fetch,
			  struct kft_parse_error *error);

/* Fetches the text in an array of characters, or behind a pointer to them. */
bool operand_is_text(const struct operand *operand);
int operand_fetch_text(const struct operand *operand, struct fetch *fetch,
		       struct kft_parse_error *error);

/* Fetches one piece of a value of type @whole. */
void piece_fetch(const struct piece *piece, const struct type *whole, struct fetch *fetch);

#endif /* EXPR_OPERAND_H */
