/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What one instruction does, in a form that is the same for x86-64 and arm64. It has only what is
 * needed to follow a constant to a function's result, and it computes in 32 bits.
 */
#ifndef DISASM_INSN_H
#define DISASM_INSN_H

#include "kmod/lib/portable.h"

/* Registers have the numbers of their encoding, so both rax and x0 are 0. */
#define REG_RESULT		0
#define X86_STACK_POINTER	4

enum storage_kind { IN_NOTHING, IN_REGISTER, IN_STACK };

struct storage {
	u8 kind;		/* enum storage_kind */
	u8 reg;			/* for IN_STACK, the stack pointer or the frame pointer */
	int offset;		/* from that register */
};

/* The value ((FROM * scale + add) & mask) ^ flip. FROM is 0 if @from is IN_NOTHING. */
struct term {
	struct storage from;
	u8 size;		/* how many bytes of @from are read */
	bool is_signed;
	u32 scale, add, mask, flip;
};

/* Each condition is next to its opposite. */
enum condition {
	IF_EQUAL = 2, IF_UNEQUAL, IF_BELOW, IF_NOT_BELOW, IF_ABOVE, IF_NOT_ABOVE,
	IF_LESS, IF_NOT_LESS, IF_GREATER, IF_NOT_GREATER, IF_NEGATIVE, IF_NOT_NEGATIVE,
};

/* Compares @what with @with, or if @is_mask, "@what & @with" with 0. */
struct comparison {
	struct storage what;
	u8 size;		/* 0 if the outcome depends on more than @what */
	bool is_mask;
	u64 with;
};

enum insn_flow {
	FLOW_NEXT,
	FLOW_CALL,
	FLOW_JUMP,
	FLOW_BRANCH,		/* a conditional jump */
	FLOW_RETURN,
	FLOW_TRAP,		/* as in BUG() and WARN() */
	FLOW_STOP,		/* nothing runs after it */
};

struct insn {
	u8 flow;		/* enum insn_flow */
	u8 condition;		/* of a jump, or for choosing terms[0]; 0 if it is unknown */
	bool sets_flags;
	bool is_nop;
	bool combines;		/* it is an "and" or an "or" of two unknown values or conditions */
	struct comparison comparison;	/* that the flags, or else its own jump, depend on */
	u32 writes;		/* a bit for each register that it changes */
	struct storage to;	/* where its value goes */
	u8 to_size;
	u8 nr_terms;		/* 0 if the value is unknown, and 2 if it is one of two */
	struct term terms[2];
	int pushed;		/* by how many bytes a push or a pop lowers the stack pointer */
};

static inline struct term term_of(struct storage from, unsigned int size)
{
	return (struct term){ .from = from, .size = (u8)size, .scale = 1, .mask = ~0U };
}

static inline struct term term_constant(u64 value)
{
	return (struct term){ .add = (u32)value, .mask = ~0U };
}

/* Returns @term * @scale + @add. @term must have no mask and no flip yet. */
static inline struct term term_scaled(struct term term, u64 scale, u64 add)
{
	term.scale *= (u32)scale;
	term.add = term.add * (u32)scale + (u32)add;
	return term;
}

static inline struct term term_masked(struct term term, u64 mask, u64 flip)
{
	term.mask = (u32)mask;
	term.flip = (u32)flip;
	return term;
}

static inline void insn_gives(struct insn *insn, struct term term)
{
	insn->terms[insn->nr_terms++] = term;
}

static inline bool same_storage(struct storage a, struct storage b)
{
	return a.kind == b.kind && a.reg == b.reg && a.offset == b.offset;
}

static inline u64 low_bytes(u64 value, unsigned int size)
{
	return size < 8 ? value & ((1ULL << 8 * size) - 1) : value;
}

static inline s64 sign_extended(u64 value, unsigned int size)
{
	return (s64)(value << (64 - 8 * size)) >> (64 - 8 * size);
}

struct cs_insn;

/* These fill in a zeroed @insn from what Capstone has decoded. */
void insn_from_x86(struct insn *insn, size_t handle, const struct cs_insn *decoded);
void insn_from_arm64(struct insn *insn, const struct cs_insn *decoded);

/* The same for an instruction that Capstone does not know. */
void insn_from_arm64_word(struct insn *insn, u32 word);

#endif /* DISASM_INSN_H */
