/* SPDX-License-Identifier: GPL-2.0 */
/* The functions of a module's file, and the places where each calls another. */
#ifndef DISASM_CODE_H
#define DISASM_CODE_H

#include "disasm/branches.h"

/* Names hold only printable ASCII with no quote or backslash, as those of a recording do. */
struct routine {
	char *name;
	size_t section;
	u64 start, size;
	struct routine *whole;	/* what a .cold part or an alias belongs to; else itself */
	struct departure *departures;
	size_t nr_departures;
	size_t symbol;		/* its number in the symbol table */
	size_t unit;		/* the source file of a local one; 0 for a global one */
	bool alias;		/* an earlier symbol has the same address, and its departures */
	bool hookable;		/* ftrace has a site in it */
};

/* A call, or a jump that leaves the function. */
struct departure {
	u64 offset;		/* of the instruction, in its routine */
	unsigned int size;
	bool call;
	bool indirect;
	bool alternative;	/* the kernel patches it in or out, by the processor */
	struct routine *target;	/* a whole one, if the call is direct and stays in the module */
	char *name;		/* of any other direct target; of an indirect one's kind, or NULL */
};

struct code {
	char *path;
	char *module;
	char *build_id;		/* NULL if it has none */
	struct routine *routines;	/* by section, then address, then symbol */
	size_t count;
	u64 undecoded;		/* bytes that may hide a call */
};

/* Returns NULL after a message. */
struct code *code_read(const char *path);
void code_free(struct code *code);

/* For the reader's two halves: the routine that holds @place, never an alias; or NULL. */
struct routine *code_routine_at(const struct code *code, const struct place *place);
int code_find_departures(struct code *code, enum architecture architecture,
			 const struct section *sections, size_t nr_sections);
char *code_clean_name(char *name);

#endif /* DISASM_CODE_H */
