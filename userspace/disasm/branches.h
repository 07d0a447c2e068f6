/* SPDX-License-Identifier: GPL-2.0 */
/* Disassembles machine code that is not linked yet, and finds its calls and jumps. */
#ifndef DISASM_BRANCHES_H
#define DISASM_BRANCHES_H

#include "disasm/insn.h"
#include "types/type.h"

struct code_address {
	const char *symbol;	/* an undefined symbol; or NULL, and the next two are valid */
	size_t section;
	u64 offset;
};

struct relocation {
	u64 offset;
	struct code_address to;	/* with the addend */
};

struct section {
	const char *name;
	size_t index;
	u64 address;		/* where libdw has it; only code_open() sets this */
	const u8 *bytes;
	u64 size;
	struct relocation *relocations;	/* by offset */
	size_t nr_relocations;
	bool executable;
};

struct branch {
	u64 offset;		/* in the section */
	unsigned int size;
	bool call;		/* else a jump */
	bool indirect;		/* then @to is the variable with the pointer, or zeroed */
	bool unconfirmed;	/* it follows undecodable bytes, and no relocation confirms it */
	struct code_address to;
};

struct disassembler;

/* Returns NULL after a message. */
struct disassembler *disasm_open(enum architecture architecture);
void disasm_close(struct disassembler *disasm);

/*
 * Calls @found for each branch from @start until @end, which lie within @section. Returns how many
 * bytes could not be decoded, and so may hide a branch.
 */
u64 disasm_scan(struct disassembler *disasm, const struct section *section, u64 start, u64 end,
		void (*found)(void *context, const struct branch *branch), void *context);

/*
 * Decodes the instruction at @at, which ends by @end. @branch gets its size, and its target if it
 * has one. Returns false if it is unknown.
 */
bool disasm_insn(struct disassembler *disasm, const struct section *section, u64 at, u64 end,
		 struct insn *insn, struct branch *branch);

/* Returns the first relocation from @start until @end, or NULL. */
const struct relocation *relocation_in(const struct section *section, u64 start, u64 end);

#endif /* DISASM_BRANCHES_H */
