/* SPDX-License-Identifier: GPL-2.0 */
/* The calls and jumps in a run of machine code that is not linked yet. */
#ifndef DISASM_BRANCHES_H
#define DISASM_BRANCHES_H

#include "types/type.h"

struct place {
	const char *symbol;	/* if another file defines it; else NULL, and the rest counts */
	size_t section;
	u64 offset;
};

struct relocation {
	u64 offset;
	struct place to;	/* with the addend */
};

struct section {
	const char *name;
	size_t index;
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
	bool doubtful;		/* it follows undecodable bytes, and no relocation confirms it */
	struct place to;
};

struct decoder;

/* Returns NULL after a message. */
struct decoder *decoder_open(enum architecture architecture);
void decoder_close(struct decoder *decoder);

/*
 * Gives @found each branch from @start until @end, which lie within @section.
 * Returns how many bytes it could not decode, and that may so have hidden one.
 */
u64 decoder_scan(struct decoder *decoder, const struct section *section, u64 start, u64 end,
		 void (*found)(void *context, const struct branch *branch), void *context);

#endif /* DISASM_BRANCHES_H */
