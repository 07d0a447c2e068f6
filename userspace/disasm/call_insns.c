// SPDX-License-Identifier: GPL-2.0
/* Decides which branches of a module are calls, given how the kernel builds and patches code. */
#include "base/array.h"
#include "base/message.h"
#include "disasm/code.h"

#define RETPOLINE	"__x86_indirect_"
#define STATIC_CALL	"__SCT__"

/* Newer arm64 kernels begin an ftrace site two instructions before its function. */
#define PATCH_PREFIX	8

struct scan {
	struct code *code;
	struct disassembler *disasm;
	const struct section *sections;
	struct routine *func;
	u64 start, end;		/* of the bytes that are being scanned */
	size_t section;
	u64 position;		/* the offset of @start in @func */
	bool alternative;
};

/* Whether calls of @name are added by the compiler or the kernel, and are not in the source. */
static bool is_instrumentation(const char *name)
{
	static const char *const names[] = {
		"__fentry__", "mcount", "_mcount", "__x86_return_thunk", "__stack_chk_fail",
		"BUG_func",
	};

	return match_string(names, ARRAY_SIZE(names), name) >= 0;
}

static bool starts_with(const char *name, const char *prefix)
{
	return !strncmp(name, prefix, strlen(prefix));
}

/* Whether @branch stays in its function. A jump to an ftrace site at the start is a new call. */
static bool stays_inside(const struct scan *scan, const struct branch *branch,
			 const struct routine *target)
{
	if (!target)
		return branch->to.section == scan->section && branch->to.offset >= scan->start &&
		       branch->to.offset <= scan->end;
	if (target->whole != scan->func->whole)
		return false;
	return target != target->whole || branch->to.offset != target->start ||
	       (!branch->call && !target->hookable);
}

/* Fills in the target of a direct branch. Returns false if the branch does not count as a call. */
static bool resolve_target(const struct scan *scan, const struct branch *branch,
			   struct call_insn *insn)
{
	struct routine *target = code_func_at(scan->code, &branch->to);
	const char *name = target ? target->name : branch->to.symbol;

	if (branch->unconfirmed && (!target || branch->to.offset != target->start))
		return false;
	if (!branch->to.symbol && stays_inside(scan, branch, target))
		return false;
	if (!name) {
		/* A jump to unnamed code goes to an alternative or a fixup, and comes back. */
		if (branch->call)
			insn->name = xasprintf("%s+0x%llx",
					       scan->sections[branch->to.section].name,
					       branch->to.offset);
		return branch->call;
	}
	if (starts_with(name, RETPOLINE)) {
		insn->indirect = true;
	} else if (starts_with(name, STATIC_CALL)) {
		insn->indirect = true;
		insn->name = xasprintf("static call %s", name + strlen(STATIC_CALL));
	} else if (is_instrumentation(name)) {
		return false;
	} else if (target) {
		insn->target = target->whole;
	} else {
		insn->name = xstrdup(name);
	}
	return true;
}

static void add_branch(void *context, const struct branch *branch)
{
	const struct scan *scan = context;
	struct routine *func = scan->func;
	struct call_insn insn = {
		.offset = scan->position + branch->offset - scan->start,
		.size = branch->size,
		.call = branch->call,
		.indirect = branch->indirect,
		.alternative = scan->alternative,
	};

	if (!branch->indirect && !resolve_target(scan, branch, &insn))
		return;
	if (branch->indirect && branch->to.symbol && !strcmp(branch->to.symbol, "pv_ops"))
		insn.name = xstrdup("paravirt");
	if (insn.name)
		make_plain(insn.name);
	array_add(func->call_insns, func->nr_call_insns, insn);
}

static void scan_bytes(struct scan *scan, size_t section, u64 start, u64 size)
{
	scan->section = section;
	scan->start = start;
	scan->end = start + size;
	scan->code->undecoded += disasm_scan(scan->disasm, &scan->sections[section], start,
					     scan->end, add_branch, scan);
}

static void scan_alternative(struct scan *scan, const struct code_address *original,
			     u64 original_size, const struct code_address *replacement, u64 size)
{
	const struct section *section = &scan->sections[replacement->section];
	struct routine *func = code_func_at(scan->code, original);

	if (!func)
		return;
	scan->func = func;
	scan->position = original->offset - func->start;
	for (size_t i = 0; i < func->nr_call_insns; i++) {
		if (func->call_insns[i].offset - scan->position < original_size)
			func->call_insns[i].alternative = true;
	}
	if (section->executable && replacement->offset <= section->size &&
	    size <= section->size - replacement->offset)
		scan_bytes(scan, replacement->section, replacement->offset, size);
}

/*
 * A struct alt_instr has two relocated offsets, a feature, and the two lengths.
 * The feature has 16 bits, but 32 in the 14-byte entries of x86 since Linux 6.3.
 */
static void scan_alternatives(struct scan *scan, const struct section *table)
{
	size_t count = table->nr_relocations / 2, size = count ? table->size / count : 0;

	scan->alternative = true;
	for (size_t i = 0; size >= 12 && i < count; i++) {
		const u8 *lengths = table->bytes + i * size + (size == 14 ? 12 : 10);

		scan_alternative(scan, &table->relocations[2 * i].to, lengths[0],
				 &table->relocations[2 * i + 1].to, lengths[1]);
	}
}

static void mark_hookable(struct code *code, enum architecture architecture,
			  const struct section *table)
{
	for (size_t i = 0; i < table->nr_relocations; i++) {
		struct code_address at = table->relocations[i].to;
		struct routine *func = code_func_at(code, &at);

		at.offset += PATCH_PREFIX;
		if (!func && architecture == ARCH_ARM64)
			func = code_func_at(code, &at);
		if (func)
			func->hookable = true;
	}
}

void code_mark_hookable(struct code *code, enum architecture architecture,
			const struct section *sections, size_t nr_sections)
{
	for (size_t i = 0; i < nr_sections; i++) {
		if (!strcmp(sections[i].name, "__mcount_loc") ||
		    !strcmp(sections[i].name, "__patchable_function_entries"))
			mark_hookable(code, architecture, &sections[i]);
	}
}

int code_find_calls(struct code *code, enum architecture architecture,
		    const struct section *sections, size_t nr_sections)
{
	struct scan scan = {
		.code = code, .sections = sections, .disasm = disasm_open(architecture)
	};

	if (!scan.disasm)
		return -1;
	code_mark_hookable(code, architecture, sections, nr_sections);
	for (size_t i = 0; i < code->count; i++) {
		scan.func = &code->routines[i];
		if (!scan.func->alias && !starts_with(scan.func->name, STATIC_CALL))
			scan_bytes(&scan, scan.func->section, scan.func->start,
				   scan.func->size);
	}
	for (size_t i = 0; i < nr_sections; i++) {
		if (!strcmp(sections[i].name, ".altinstructions"))
			scan_alternatives(&scan, &sections[i]);
	}
	disasm_close(scan.disasm);
	return 0;
}
