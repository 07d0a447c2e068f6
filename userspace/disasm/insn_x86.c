// SPDX-License-Identifier: GPL-2.0
/* Translates x86-64 instructions into struct insn. */
#include <capstone/capstone.h>

#include "disasm/insn.h"

#define RBP		5
#define CALLER_SAVED	0x0fc7

#define NAMED(name, low)	{ X86_REG_R##name, X86_REG_E##name, X86_REG_##name, X86_REG_##low }
#define NUMBERED(n)		{ X86_REG_R##n, X86_REG_R##n##D, X86_REG_R##n##W, X86_REG_R##n##B }

/* Returns the number of the general register that @name is the low part of, or -1. */
static int register_number(unsigned int name)
{
	static const u16 names[][4] = {
		NAMED(AX, AL), NAMED(CX, CL), NAMED(DX, DL), NAMED(BX, BL),
		NAMED(SP, SPL), NAMED(BP, BPL), NAMED(SI, SIL), NAMED(DI, DIL),
		NUMBERED(8), NUMBERED(9), NUMBERED(10), NUMBERED(11),
		NUMBERED(12), NUMBERED(13), NUMBERED(14), NUMBERED(15),
	};

	for (unsigned int i = 0; i < 4 * ARRAY_SIZE(names); i++) {
		if (names[i / 4][i % 4] == name)
			return (int)i / 4;
	}
	return -1;
}

static u32 register_bit(unsigned int name)
{
	static const u16 high[] = { X86_REG_AH, X86_REG_CH, X86_REG_DH, X86_REG_BH };
	int number = register_number(name);

	for (unsigned int i = 0; i < ARRAY_SIZE(high); i++)
		number = high[i] == name ? (int)i : number;
	return number < 0 ? 0 : 1U << number;
}

static struct storage in_register(unsigned int name)
{
	int number = register_number(name);

	if (number < 0)
		return (struct storage){ 0 };
	return (struct storage){ IN_REGISTER, (u8)number, 0 };
}

static struct storage storage_of(const cs_x86_op *op)
{
	if (op->type == X86_OP_REG)
		return in_register(op->reg);
	if (op->type != X86_OP_MEM || op->mem.index || op->mem.segment ||
	    (op->mem.base != X86_REG_RSP && op->mem.base != X86_REG_RBP))
		return (struct storage){ 0 };
	return (struct storage){
		IN_STACK, op->mem.base == X86_REG_RSP ? X86_STACK_POINTER : RBP, (int)op->mem.disp
	};
}

static bool read_operand(const cs_x86_op *op, struct term *term)
{
	*term = op->type == X86_OP_IMM ? term_constant((u64)op->imm) :
					 term_of(storage_of(op), op->size);
	return op->type == X86_OP_IMM || term->from.kind;
}

/* @suffix is what follows "j", "set" or "cmov" in a mnemonic. */
static u8 condition_of(const char *suffix)
{
	static const char *const suffixes[] = {
		"e", "ne", "b", "ae", "a", "be", "l", "ge", "g", "le", "s", "ns",
	};

	for (unsigned int i = 0; i < ARRAY_SIZE(suffixes); i++) {
		if (!strcmp(suffix, suffixes[i]))
			return (u8)(IF_EQUAL + i);
	}
	return 0;
}

static void read_flow(struct insn *insn, csh handle, const cs_insn *decoded)
{
	switch (decoded->id) {
	case X86_INS_CALL:
		insn->flow = FLOW_CALL;
		insn->writes = CALLER_SAVED;
		insn->sets_flags = true;
		break;
	case X86_INS_JMP:
		insn->flow = FLOW_JUMP;
		break;
	case X86_INS_RET:
		insn->flow = FLOW_RETURN;
		break;
	case X86_INS_INT3:
		insn->flow = FLOW_STOP;
		break;
	default:
		if (!strncmp(decoded->mnemonic, "ud", 2)) {
			insn->flow = FLOW_TRAP;
		} else if (cs_insn_group(handle, decoded, CS_GRP_JUMP)) {
			insn->flow = FLOW_BRANCH;
			insn->condition = condition_of(decoded->mnemonic + 1);
		}
	}
}

static void read_writes(struct insn *insn, csh handle, const cs_insn *decoded)
{
	u8 nr_read, nr_written = 0;
	cs_regs read, written;

	if (cs_regs_access(handle, decoded, read, &nr_read, written, &nr_written))
		insn->writes = ~0U;
	for (unsigned int i = 0; i < nr_written; i++) {
		insn->writes |= register_bit(written[i]);
		insn->sets_flags |= written[i] == X86_REG_EFLAGS;
	}
	/* Capstone 4 leaves these out. */
	if (decoded->id == X86_INS_CMPXCHG)
		insn->writes |= 1U << REG_RESULT;
	insn->sets_flags |= decoded->id == X86_INS_CMPXCHG || decoded->id == X86_INS_XADD;
}

static void read_comparison(struct insn *insn, bool is_test, const cs_x86_op *ops)
{
	bool with_itself = is_test && ops[0].type == X86_OP_REG && ops[1].type == X86_OP_REG &&
			   ops[0].reg == ops[1].reg;

	insn->sets_flags = true;
	if (with_itself || ops[1].type == X86_OP_IMM)
		insn->comparison = (struct comparison){
			storage_of(&ops[0]), ops[0].size, is_test && !with_itself,
			with_itself ? 0 : (u64)ops[1].imm,
		};
}

static void read_lea(struct insn *insn, const x86_op_mem *mem)
{
	struct storage from = in_register(mem->base ?: mem->index);

	if (from.kind && (!mem->base || !mem->index || mem->base == mem->index))
		insn_gives(insn, term_scaled(term_of(from, 4),
					     !!mem->base + (mem->index ? (u64)mem->scale : 0),
					     (u64)mem->disp));
}

/* For an instruction that changes its first operand, @self, by the constant @with. */
static void read_arithmetic(struct insn *insn, unsigned int id, struct term self, u64 with)
{
	/* The bits that the constant does not cover stay as they are. */
	u64 low = low_bytes(with, self.size), above = ~low_bytes(~0ULL, self.size);
	struct term whole = term_of(self.from, 4);

	if (id == X86_INS_ADD || id == X86_INS_ADC)
		insn_gives(insn, term_scaled(self, 1, with));
	if (id == X86_INS_SUB || id == X86_INS_SBB)
		insn_gives(insn, term_scaled(self, 1, -with));
	if (id == X86_INS_ADC || id == X86_INS_SBB)
		insn_gives(insn, term_scaled(insn->terms[0], 1, id == X86_INS_ADC ? 1 : -1ULL));
	if (id == X86_INS_SHL)
		insn_gives(insn, term_scaled(self, 1ULL << (with & 63), 0));
	if (id == X86_INS_AND)
		insn_gives(insn, term_masked(whole, low | above, 0));
	if (id == X86_INS_OR)
		insn_gives(insn, (u32)low == ~0U ? term_constant(low) :
						   term_masked(whole, ~low, low));
	if (id == X86_INS_XOR)
		insn_gives(insn, term_masked(whole, ~0ULL, low));
	if ((id == X86_INS_SAR || id == X86_INS_SHR) && with == 8U * self.size - 1) {
		insn_gives(insn, term_constant(id == X86_INS_SAR ? -1ULL : 1));
		insn_gives(insn, term_constant(0));
	}
}

static void read_value(struct insn *insn, const cs_insn *decoded)
{
	const cs_x86 *x86 = &decoded->detail->x86;
	struct term self = term_of(insn->to, insn->to_size), other = { 0 };
	bool readable = x86->op_count > 1 && read_operand(&x86->operands[1], &other);
	bool with_itself = readable && same_storage(other.from, self.from);
	unsigned int id = decoded->id;

	if (!strncmp(decoded->mnemonic, "set", 3) || (id == X86_INS_SBB && with_itself)) {
		insn->condition = id == X86_INS_SBB ? IF_BELOW :
						      condition_of(decoded->mnemonic + 3);
		insn_gives(insn, term_constant(id == X86_INS_SBB ? -1ULL : 1));
		insn_gives(insn, term_constant(0));
	} else if (id == X86_INS_NEG || id == X86_INS_NOT) {
		insn_gives(insn, term_scaled(self, -1ULL, id == X86_INS_NOT ? -1ULL : 0));
	} else if (id == X86_INS_INC || id == X86_INS_DEC) {
		insn_gives(insn, term_scaled(self, 1, id == X86_INS_INC ? 1 : -1ULL));
	} else if (id == X86_INS_LEA) {
		read_lea(insn, &x86->operands[1].mem);
	} else if (!readable) {
		return;
	} else if (!strncmp(decoded->mnemonic, "cmov", 4)) {
		insn->condition = condition_of(decoded->mnemonic + 4);
		insn_gives(insn, other);
		insn_gives(insn, self);
	} else if (id == X86_INS_MOV || id == X86_INS_MOVABS || id == X86_INS_MOVZX ||
		   id == X86_INS_MOVSX || id == X86_INS_MOVSXD) {
		other.is_signed = id == X86_INS_MOVSX;
		insn_gives(insn, other);
	} else if (with_itself && (id == X86_INS_XOR || id == X86_INS_SUB || id == X86_INS_ADD)) {
		insn_gives(insn, id == X86_INS_ADD ? term_scaled(self, 2, 0) : term_constant(0));
	} else if (id == X86_INS_IMUL && x86->op_count == 3) {
		insn_gives(insn, term_scaled(other, (u64)x86->operands[2].imm, 0));
	} else if (!other.from.kind) {
		read_arithmetic(insn, id, self, (u64)x86->operands[1].imm);
	}
}

void insn_from_x86(struct insn *insn, size_t handle, const struct cs_insn *decoded)
{
	const cs_x86 *x86 = &decoded->detail->x86;
	const cs_x86_op *ops = x86->operands;
	unsigned int id = decoded->id;

	read_flow(insn, handle, decoded);
	if (insn->flow || id == X86_INS_NOP || id == X86_INS_CDQE)
		return;
	insn->combines = (id == X86_INS_OR || id == X86_INS_AND) && ops[1].type != X86_OP_IMM;
	if (id == X86_INS_CMP || id == X86_INS_TEST) {
		read_comparison(insn, id == X86_INS_TEST, ops);
		return;
	}
	read_writes(insn, handle, decoded);
	if (id == X86_INS_PUSH || id == X86_INS_POP) {
		insn->pushed = id == X86_INS_PUSH ? 8 : -8;
		return;
	}
	if (!x86->op_count || (ops[0].type == X86_OP_REG && !(ops[0].access & CS_AC_WRITE)))
		return;
	insn->to = storage_of(&ops[0]);
	insn->to_size = ops[0].size;
	if (insn->to.kind)
		read_value(insn, decoded);
	if (insn->to.kind == IN_REGISTER && insn->to.reg == X86_STACK_POINTER &&
	    insn->nr_terms == 1 && same_storage(insn->terms[0].from, insn->to) &&
	    insn->terms[0].scale == 1)
		insn->pushed = (int)-insn->terms[0].add;
}
