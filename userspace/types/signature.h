/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A signature says where each argument and the result of one function are found, and how to put the
 * recorded parts together again. It is the calling convention applied to a prototype.
 */
#ifndef TYPES_SIGNATURE_H
#define TYPES_SIGNATURE_H

#include "types/type.h"

/* A part of a value. Its bytes are the lowest bytes of its source. */
struct piece {
	enum {
		PIECE_ARGUMENT,		/* the event's argument register @number, from 0 */
		PIECE_RETVAL,		/* the exit's return register */
		PIECE_FETCHED,		/* the event's fetched value called @name */
		PIECE_CONSTANT,		/* @number itself */
	} source;
	u64 number;
	const char *name;
	u32 offset, size;	/* in the value. Bytes that no piece covers are unknown. */

	/* The rest is needed only to compile rules, and a recording need not keep it. */
	const char *fetch;	/* its location, in the syntax of the module's fetch specs */
	bool in_memory;		/* @fetch names memory, of any size, and not a word */
	int stack_word;		/* if that memory is on the stack, its first $stackN; else -1 */
	bool lasting;		/* that memory is the same when the function returns */
};

/* A parameter or a result. */
struct slot {
	const char *name;
	const struct type *type;
	const struct piece *pieces;
	unsigned int nr_pieces;
	const char *string;	/* names the fetched string that it points to, or NULL */
};

struct signature {
	const struct slot *parameters;
	unsigned int nr_parameters;
	struct slot result;	/* its type is NULL if unknown */
	bool variadic;		/* the registers from @nr_registers on may hold more arguments */
	unsigned int nr_registers;	/* how many argument registers the function uses */
	enum architecture architecture;	/* whose registers its fetches name; not in a recording */
};

/* Returns NULL if it is not certain where the arguments are passed. */
struct signature *signature_new(const struct prototype *prototype, enum architecture architecture);
void signature_free(struct signature *signature);

/* Which argument register, from 0, DWARF calls @dwarf_number; -1 if it passes no argument. */
int argument_register(enum architecture architecture, u64 dwarf_number);

#endif /* TYPES_SIGNATURE_H */
