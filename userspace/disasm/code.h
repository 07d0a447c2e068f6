/* SPDX-License-Identifier: GPL-2.0 */
/* The functions in an ELF file, and the instructions with which they call others. */
#ifndef DISASM_CODE_H
#define DISASM_CODE_H

#include "debuginfo/binary.h"
#include "disasm/branches.h"

/* A function symbol. Like a recording's names, @name is printable, with no quote or backslash. */
struct routine {
	char *name;
	size_t section;
	u64 start, size;
	struct routine *whole;	/* the function that a .cold part or an alias is of; else itself */
	struct call_insn *call_insns;
	size_t nr_call_insns;
	size_t symbol;		/* its number in the symbol table */
	size_t unit;		/* numbers the source file of a static function; else 0 */
	bool alias;		/* an earlier symbol has the same address, and holds the calls */
	bool hookable;		/* ftrace has a site in it */
};

/* A call, or a jump that leaves the function. */
struct call_insn {
	u64 offset;		/* of the instruction, in its function */
	unsigned int size;
	bool call;
	bool indirect;
	bool alternative;	/* the kernel patches it in or out, depending on the CPU */
	struct routine *target;	/* of a direct call within the module; never a cold part */
	char *name;		/* any other direct target, the kind of an indirect call, or NULL */
};

struct code {
	char *path;
	char *module;
	char *build_id;		/* NULL if it has none */
	struct routine *routines;	/* by section, then address, then symbol */
	size_t count;
	u64 undecoded;		/* how many bytes could not be decoded, and may hide a call */
	enum architecture architecture;
	Elf *elf;
	struct section *sections;
	size_t nr_sections;
};

/* Reads a module, and finds the calls of all its functions. Returns NULL after a message. */
struct code *code_read(const char *path);

/*
 * Reads the functions of a loaded @binary, but not their calls. It may be a kernel. Returns NULL
 * with the cause in *@why.
 */
struct code *code_open(const struct binary *binary, const char **why);
void code_free(struct code *code);

/* Returns the section called @name if it has contents, or NULL. */
const struct section *code_section(const struct code *code, const char *name);

/* These use the addresses of libdw, and give 0 or NULL for what is not code of this file. */
u64 code_address_of(const struct code *code, const struct code_address *at);
struct routine *code_func_at_address(const struct code *code, u64 address);

/* Returns what the relative pointer of four bytes at @offset in @table points to. */
u64 code_pointer_at(const struct code *code, const struct section *table, u64 offset);

/* The rest is shared by code.c and call_insns.c. This finds the function at @at, not an alias. */
struct routine *code_func_at(const struct code *code, const struct code_address *at);
void code_mark_hookable(struct code *code, enum architecture architecture,
			const struct section *sections, size_t nr_sections);
int code_find_calls(struct code *code, enum architecture architecture,
		    const struct section *sections, size_t nr_sections);

#endif /* DISASM_CODE_H */
