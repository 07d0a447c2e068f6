// SPDX-License-Identifier: GPL-2.0
/* Finds the branches in x86-64 and arm64 code with Capstone, and applies their relocations. */
#include <capstone/capstone.h>

#include "base/array.h"
#include "base/message.h"
#include "debuginfo/binary.h"
#include "disasm/branches.h"

#define X86_CALL		0xe8
#define X86_JUMP		0xe9

struct disassembler {
	enum architecture architecture;
	csh handle;
	cs_insn *insn;
};

struct disassembler *disasm_open(enum architecture architecture)
{
	struct disassembler *disasm = xcalloc(1, sizeof(*disasm));
	cs_err err = architecture == ARCH_ARM64 ?
		     cs_open(CS_ARCH_ARM64, CS_MODE_ARM, &disasm->handle) :
		     cs_open(CS_ARCH_X86, CS_MODE_64, &disasm->handle);

	disasm->architecture = architecture;
	err = err ?: cs_option(disasm->handle, CS_OPT_DETAIL, CS_OPT_ON);
	disasm->insn = err ? NULL : cs_malloc(disasm->handle);
	if (disasm->insn)
		return disasm;
	complain("Capstone cannot decode this architecture: %s", cs_strerror(err ?: CS_ERR_MEM));
	disasm_close(disasm);
	return NULL;
}

void disasm_close(struct disassembler *disasm)
{
	if (disasm->insn)
		cs_free(disasm->insn, 1);
	cs_close(&disasm->handle);
	free(disasm);
}

const struct relocation *relocation_in(const struct section *section, u64 start, u64 end)
{
	size_t at;

	array_bisect(at, section->nr_relocations, section->relocations[at].offset < start);
	if (at == section->nr_relocations || section->relocations[at].offset >= end)
		return NULL;
	return &section->relocations[at];
}

static bool x86_branch(const struct disassembler *disasm, struct branch *branch)
{
	const cs_x86 *x86 = &disasm->insn->detail->x86;

	branch->call = disasm->insn->id == X86_INS_CALL;
	if (!x86->op_count ||
	    (!branch->call && !cs_insn_group(disasm->handle, disasm->insn, CS_GRP_JUMP)))
		return false;
	branch->indirect = x86->operands[0].type != X86_OP_IMM;
	if (!branch->indirect)
		branch->to.offset = (u64)x86->operands[0].imm;
	return true;
}

static bool arm64_branch(const struct disassembler *disasm, struct branch *branch)
{
	const cs_arm64 *arm64 = &disasm->insn->detail->arm64;
	unsigned int id = disasm->insn->id;

	branch->call = id == ARM64_INS_BL || id == ARM64_INS_BLR;
	branch->indirect = id == ARM64_INS_BR || id == ARM64_INS_BLR;
	if (branch->indirect)
		return true;
	if (!arm64->op_count ||
	    (!branch->call && !cs_insn_group(disasm->handle, disasm->insn, CS_GRP_JUMP)) ||
	    arm64->operands[arm64->op_count - 1].type != ARM64_OP_IMM)
		return false;
	branch->to.offset = (u64)arm64->operands[arm64->op_count - 1].imm;
	return true;
}

static u32 word_at(const struct section *section, u64 offset)
{
	u32 word;

	memcpy(&word, section->bytes + offset, sizeof(word));
	return word;
}

/* Decodes BRAA, BLRAA and the like by hand, because Capstone 4 does not know them. */
static bool arm64_authenticated_branch(u32 word, struct branch *branch)
{
	if ((word & 0xfedff800) != 0xd61f0800)
		return false;
	branch->indirect = true;
	branch->call = word & 1 << 21;
	return true;
}

/* GCC ends a switch with "add xN, xM, wK, sxtb #2" or sxth, and a jump to the sum. */
static bool arm64_is_switch(const struct section *section, const struct branch *branch)
{
	return branch->indirect && !branch->call && branch->offset >= ARM64_INSTRUCTION &&
	       (word_at(section, branch->offset - ARM64_INSTRUCTION) & 0xffe0dc00) == 0x8b208800;
}

/* Returns whether a relocation gave the target. */
static bool relocate(const struct disassembler *disasm, const struct section *section,
		     struct branch *branch)
{
	u64 end = branch->offset + branch->size;
	const struct relocation *relocation = relocation_in(section, branch->offset, end);

	if (!relocation) {
		branch->to.section = branch->indirect ? 0 : section->index;
		return false;
	}
	branch->to = relocation->to;
	/* The CPU counts from the instruction's end, but the relocation from the operand. */
	if (disasm->architecture == ARCH_X86_64)
		branch->to.offset += end - relocation->offset;
	return true;
}

static bool decode(struct disassembler *disasm, const struct section *section, u64 at, u64 end)
{
	const u8 *bytes = section->bytes + at;
	size_t size = end - at;
	uint64_t address = at;

	return cs_disasm_iter(disasm->handle, &bytes, &size, &address, disasm->insn);
}

static void scan_arm64(struct disassembler *disasm, const struct section *section, u64 at, u64 end,
		       void (*found)(void *context, const struct branch *branch), void *context)
{
	for (; at + ARM64_INSTRUCTION <= end; at += ARM64_INSTRUCTION) {
		struct branch branch = { .offset = at, .size = ARM64_INSTRUCTION };

		if (!(arm64_authenticated_branch(word_at(section, at), &branch) ||
		      (decode(disasm, section, at, end) && arm64_branch(disasm, &branch))) ||
		    arm64_is_switch(section, &branch))
			continue;
		relocate(disasm, section, &branch);
		found(context, &branch);
	}
}

/* Where a relocated call or jump begins, after @start and before @end; or 0. */
static u64 x86_sync_point(const struct section *section, u64 start, u64 end)
{
	const struct relocation *relocation;

	for (start += 2; (relocation = relocation_in(section, start, end + 1));
	     start = relocation->offset + 1) {
		u8 opcode = section->bytes[relocation->offset - 1];

		if (opcode == X86_CALL || opcode == X86_JUMP)
			return relocation->offset - 1;
	}
	return 0;
}

/*
 * After an undecodable byte, decoding may be out of step with the real instructions. It gets back
 * in step at the next call or jump that has a relocation, so it must not skip over one.
 */
static u64 scan_x86(struct disassembler *disasm, const struct section *section, u64 at, u64 end,
		    void (*found)(void *context, const struct branch *branch), void *context)
{
	bool out_of_step = false;
	u64 undecoded = 0;

	while (at < end) {
		struct branch branch = { .offset = at };
		u64 sync_point;

		if (!decode(disasm, section, at, end)) {
			out_of_step = true;
			undecoded++;
			at++;
			continue;
		}
		branch.size = disasm->insn->size;
		sync_point = out_of_step ? x86_sync_point(section, at, at + branch.size) : 0;
		at = sync_point ?: at + branch.size;
		if (sync_point || !x86_branch(disasm, &branch))
			continue;
		if (relocate(disasm, section, &branch))
			out_of_step = false;
		branch.unconfirmed = out_of_step;
		found(context, &branch);
	}
	return undecoded;
}

u64 disasm_scan(struct disassembler *disasm, const struct section *section, u64 start, u64 end,
		void (*found)(void *context, const struct branch *branch), void *context)
{
	if (disasm->architecture == ARCH_X86_64)
		return scan_x86(disasm, section, start, end, found, context);
	scan_arm64(disasm, section, start, end, found, context);
	return 0;
}

bool disasm_insn(struct disassembler *disasm, const struct section *section, u64 at, u64 end,
		 struct insn *insn, struct branch *branch)
{
	bool is_x86 = disasm->architecture == ARCH_X86_64;

	*insn = (struct insn){ 0 };
	*branch = (struct branch){ .offset = at, .size = ARM64_INSTRUCTION, .indirect = true };
	if (!decode(disasm, section, at, end)) {
		if (is_x86 || end - at < ARM64_INSTRUCTION)
			return false;
		insn_from_arm64_word(insn, word_at(section, at));
		return true;
	}
	branch->size = disasm->insn->size;
	insn->is_nop = !strcmp(disasm->insn->mnemonic, "nop");
	if (is_x86)
		insn_from_x86(insn, disasm->handle, disasm->insn);
	else
		insn_from_arm64(insn, disasm->insn);
	if (is_x86 ? x86_branch(disasm, branch) : arm64_branch(disasm, branch)) {
		relocate(disasm, section, branch);
	} else if (relocation_in(section, at, at + branch->size)) {
		/* Its constant is an address that is not filled in yet. */
		insn->nr_terms = 0;
		insn->comparison = (struct comparison){ 0 };
	}
	return true;
}
