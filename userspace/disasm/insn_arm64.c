// SPDX-License-Identifier: GPL-2.0
/*
 * Translates arm64 instructions into struct insn. It goes by mnemonics, because the versions of
 * Capstone disagree on the ids of aliases, and on which operands an instruction writes.
 */
#include <capstone/capstone.h>

#include "disasm/insn.h"

#define FP		29
#define SP		31
#define CALLER_SAVED	0x4003ffff

/* Whether @decoded has one of the mnemonics in @list, which has a space after each. */
static bool is(const cs_insn *decoded, const char *list)
{
	size_t size = strlen(decoded->mnemonic);

	for (; *list; list = strchr(list, ' ') + 1) {
		if (!strncmp(list, decoded->mnemonic, size) && list[size] == ' ')
			return true;
	}
	return false;
}

static bool is_narrow(unsigned int name)
{
	return name >= ARM64_REG_W0 && name <= ARM64_REG_W30;
}

static struct storage in_register(unsigned int name)
{
	int number = is_narrow(name) ? (int)(name - ARM64_REG_W0) :
		     name >= ARM64_REG_X0 && name <= ARM64_REG_X28 ? (int)(name - ARM64_REG_X0) :
		     name == ARM64_REG_X29 ? FP : name == ARM64_REG_X30 ? FP + 1 :
		     name == ARM64_REG_SP ? SP : -1;

	if (number < 0)
		return (struct storage){ 0 };
	return (struct storage){ IN_REGISTER, (u8)number, 0 };
}

static unsigned int size_of(const cs_arm64_op *op)
{
	return is_narrow(op->reg) || op->reg == ARM64_REG_WZR ? 4 : 8;
}

static void add_write(struct insn *insn, unsigned int name)
{
	struct storage to = in_register(name);

	insn->writes |= to.kind ? 1U << to.reg : 0;
}

static u64 immediate(const cs_arm64_op *op)
{
	return (u64)op->imm << (op->shift.type == ARM64_SFT_LSL ? op->shift.value & 63 : 0);
}

static bool read_operand(const cs_arm64_op *op, struct term *term)
{
	if (op->type == ARM64_OP_IMM) {
		*term = term_constant(immediate(op));
		return true;
	}
	if (op->type != ARM64_OP_REG || op->shift.type || op->ext)
		return false;
	*term = term_of(in_register(op->reg), size_of(op));
	return term->from.kind || op->reg == ARM64_REG_WZR || op->reg == ARM64_REG_XZR;
}

static u8 condition_of(arm64_cc code)
{
	static const u8 conditions[ARM64_CC_NV + 1] = {
		[ARM64_CC_EQ] = IF_EQUAL, [ARM64_CC_NE] = IF_UNEQUAL,
		[ARM64_CC_LO] = IF_BELOW, [ARM64_CC_HS] = IF_NOT_BELOW,
		[ARM64_CC_HI] = IF_ABOVE, [ARM64_CC_LS] = IF_NOT_ABOVE,
		[ARM64_CC_LT] = IF_LESS, [ARM64_CC_GE] = IF_NOT_LESS,
		[ARM64_CC_GT] = IF_GREATER, [ARM64_CC_LE] = IF_NOT_GREATER,
		[ARM64_CC_MI] = IF_NEGATIVE, [ARM64_CC_PL] = IF_NOT_NEGATIVE,
	};

	return code < ARRAY_SIZE(conditions) ? conditions[code] : 0;
}

static void compare(struct insn *insn, const cs_arm64_op *op, bool is_mask, u64 with)
{
	insn->comparison = (struct comparison){
		in_register(op->reg), (u8)size_of(op), is_mask, with
	};
}

static void read_flow(struct insn *insn, const cs_insn *decoded)
{
	const cs_arm64_op *ops = decoded->detail->arm64.operands;

	if (is(decoded, "bl blr blraa blrab blraaz blrabz ")) {
		insn_from_arm64_word(insn, 0xd63f081f);
	} else if (is(decoded, "b br braa brab braaz brabz ")) {
		insn->flow = FLOW_JUMP;
	} else if (is(decoded, "ret retaa retab ")) {
		insn->flow = FLOW_RETURN;
	} else if (is(decoded, "brk ")) {
		insn->flow = FLOW_TRAP;
	} else if (!strncmp(decoded->mnemonic, "b.", 2)) {
		insn->flow = FLOW_BRANCH;
	} else if (is(decoded, "cbz cbnz tbz tbnz ")) {
		bool of_bit = is(decoded, "tbz tbnz ");

		insn->flow = FLOW_BRANCH;
		insn->condition = is(decoded, "cbz tbz ") ? IF_EQUAL : IF_UNEQUAL;
		compare(insn, &ops[0], of_bit, of_bit ? 1ULL << (ops[1].imm & 63) : 0);
	}
}

/* For an instruction whose operand @nth is in memory. */
static void read_access(struct insn *insn, const cs_insn *decoded, unsigned int nth)
{
	const cs_arm64 *arm64 = &decoded->detail->arm64;
	const cs_arm64_op *ops = arm64->operands;
	struct storage slot = in_register(ops[nth].mem.base);
	bool stores = is(decoded, "str stur strb sturb strh sturh stp stnp stlr stlrb stlrh ");
	bool plain = is(decoded, "str stur strb sturb strh sturh ") ||
		     is(decoded, "ldr ldur ldrb ldurb ldrh ldurh ldrsw ldursw ");
	char last = decoded->mnemonic[strlen(decoded->mnemonic) - 1];
	unsigned int size = last == 'b' ? 1 : last == 'h' ? 2 : size_of(&ops[0]);
	struct term stored;

	for (unsigned int i = 0; !stores && i < nth; i++)
		add_write(insn, ops[i].type == ARM64_OP_REG ? ops[i].reg : 0);
	if (arm64->writeback)
		add_write(insn, ops[nth].mem.base);
	if (!nth || arm64->writeback || ops[nth].mem.index || (slot.reg != SP && slot.reg != FP))
		return;
	slot.kind = IN_STACK;
	slot.offset = ops[nth].mem.disp;
	if (!stores && plain) {
		insn->to = in_register(ops[0].reg);
		insn->to_size = 8;
		insn_gives(insn, term_of(slot, size));
	} else if (stores) {
		insn->to = slot;
		insn->to_size = (u8)(size * nth);
		if (plain && read_operand(&ops[0], &stored))
			insn_gives(insn, stored);
	}
}

/* The second choice of each of these is changed in the way that its name says. */
static void read_selection(struct insn *insn, const cs_insn *decoded, struct term a, struct term b)
{
	if (is(decoded, "csinc cinc cset "))
		b = term_scaled(b, 1, 1);
	else if (!is(decoded, "csel "))
		b = term_scaled(b, -1ULL, is(decoded, "csneg cneg ") ? 0 : -1ULL);
	/* An alias names the opposite condition. */
	if (decoded->detail->arm64.op_count < 3 && insn->condition)
		insn->condition ^= 1;
	insn_gives(insn, a);
	insn_gives(insn, b);
}

/* For an instruction that combines the register @a with the constant @with. */
static void read_arithmetic(struct insn *insn, const cs_insn *decoded, struct term a, u64 with)
{
	if (is(decoded, "add adds sub subs ")) {
		insn_gives(insn, term_scaled(a, 1, is(decoded, "add adds ") ? with : -with));
	} else if (is(decoded, "lsl ")) {
		insn_gives(insn, term_scaled(a, 1ULL << (with & 63), 0));
	} else if (is(decoded, "and ands ")) {
		insn_gives(insn, term_masked(a, with, 0));
	} else if (is(decoded, "orr eor ")) {
		insn_gives(insn, term_masked(a, is(decoded, "orr ") ? ~with : ~0ULL, with));
	} else if (is(decoded, "asr lsr ") && with == 8U * a.size - 1) {
		insn_gives(insn, term_constant(is(decoded, "asr ") ? -1ULL : 1));
		insn_gives(insn, term_constant(0));
	}
}

static void read_value(struct insn *insn, const cs_insn *decoded)
{
	const cs_arm64 *arm64 = &decoded->detail->arm64;
	struct term a = term_constant(0), b;

	if (arm64->op_count > 1 && !read_operand(&arm64->operands[1], &a))
		return;
	b = a;
	if (arm64->op_count > 2 && !read_operand(&arm64->operands[2], &b))
		return;
	if (is(decoded, "csel csinc csinv csneg cinc cinv cneg cset csetm ")) {
		read_selection(insn, decoded, a, b);
	} else if (is(decoded, "mov movz sxtw ")) {
		insn_gives(insn, a);
	} else if (is(decoded, "movn mvn neg ")) {
		insn_gives(insn, term_scaled(a, -1ULL, is(decoded, "neg ") ? 0 : -1ULL));
	} else if (is(decoded, "uxtb uxth sxtb sxth ")) {
		a.size = is(decoded, "uxtb sxtb ") ? 1 : 2;
		a.is_signed = is(decoded, "sxtb sxth ");
		insn_gives(insn, a);
	} else if (arm64->op_count == 3 && arm64->operands[2].type == ARM64_OP_IMM) {
		read_arithmetic(insn, decoded, a, immediate(&arm64->operands[2]));
	}
}

void insn_from_arm64(struct insn *insn, const struct cs_insn *decoded)
{
	const cs_arm64 *arm64 = &decoded->detail->arm64;
	const cs_arm64_op *ops = arm64->operands;

	insn->condition = condition_of(arm64->cc);
	read_flow(insn, decoded);
	if (insn->flow)
		return;
	insn->combines = is(decoded, "ccmp ccmn ") ||
			 (is(decoded, "orr and ") && ops[2].type != ARM64_OP_IMM);
	insn->sets_flags = arm64->update_flags || is(decoded, "cmp cmn tst ccmp ccmn ");
	if (is(decoded, "cmp cmn tst ") && ops[1].type == ARM64_OP_IMM)
		compare(insn, &ops[0], is(decoded, "tst "),
			is(decoded, "cmn ") ? -immediate(&ops[1]) : immediate(&ops[1]));
	else if (is(decoded, "ccmp ccmn "))
		insn->comparison.what = in_register(ops[0].reg);
	for (unsigned int i = 0; i < arm64->op_count; i++) {
		if (ops[i].type == ARM64_OP_MEM) {
			read_access(insn, decoded, i);
			return;
		}
	}
	if (!arm64->op_count || ops[0].type != ARM64_OP_REG || is(decoded, "cmp cmn tst ccmp ccmn "))
		return;
	add_write(insn, ops[0].reg);
	insn->to = in_register(ops[0].reg);
	insn->to_size = 8;
	read_value(insn, decoded);
}

/* These are mostly the atomic instructions of Armv8.1, and those of pointer authentication. */
void insn_from_arm64_word(struct insn *insn, u32 word)
{
	static const u8 flows[] = { FLOW_JUMP, FLOW_CALL, FLOW_RETURN, FLOW_STOP };

	if ((word & 0xfe9ff800) == 0xd61f0800)
		insn->flow = flows[word >> 21 & 3];
	insn->sets_flags = true;
	insn->writes = insn->flow == FLOW_CALL ? CALLER_SAVED :
		       (1U << (word & 31) | 1U << (word >> 16 & 31)) & ~(1U << SP);
}
