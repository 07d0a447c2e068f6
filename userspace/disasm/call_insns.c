// SPDX-License-Identifier: GPL-2.0
/* Decides which branches of a module are calls, given how the kernel builds and patches code. */
#include "base/memory.h"
#include "disasm/code.h"

#define RETPOLINE	"__x86_indirect_"
#define STATIC_CALL	"__SCT__"

/* Newer arm64 kernels begin an ftrace site two instructions before its function. */
#define PATCH_PREFIX	8

struct scan {
	struct code *code;
	struct decoder *decoder;
	const struct section *sections;
	struct routine *routine;
	u64 start, end;		/* of the bytes that are being scanned */
	size_t section;
	u64 position;		/* the offset of @start in @func */
	bool alternative;
};

/* Whether calls of @name are added by the compiler or the kernel, and are not in the source. */
static bool is_scaffolding(const char *name)
{
	static const char *const names[] = {
		"__fentry__", "mcount", "_mcount", "__x86_return_thunk", "__stack_chk_fail",
		"BUG_func",
	};

	for (size_t i = 0; i < ARRAY_SIZE(names); i++) {
		if (!strcmp(name, names[i]))
			return true;
	}
	return false;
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
	if (target->whole != scan->routine->whole)
		return false;
	return target != target->whole || branch->to.offset != target->start ||
	       (!branch->call && !target->hookable);
}

/* Fills in the target of a direct branch. Returns false if the branch does not count as a call. */
static bool aim(const struct scan *scan, const struct branch *branch, struct departure *departure)
{
	struct routine *target = code_routine_at(scan->code, &branch->to);
	const char *name = target ? target->name : branch->to.symbol;

	if (branch->doubtful && (!target || branch->to.offset != target->start))
		return false;
	if (!branch->to.symbol && stays_inside(scan, branch, target))
		return false;
	if (!name) {
		/*
		 * A jump to unnamed code goes to an alternative or an exception fixup, and comes
		 * back.
		 */
		if (branch->call)
			departure->name = xasprintf("%s+0x%llx",
						    scan->sections[branch->to.section].name,
						    branch->to.offset);
		return branch->call;
	}
	if (starts_with(name, RETPOLINE)) {
		departure->indirect = true;
	} else if (starts_with(name, STATIC_CALL)) {
		departure->indirect = true;
		departure->name = xasprintf("static call %s", name + strlen(STATIC_CALL));
	} else if (is_scaffolding(name)) {
		return false;
	} else if (target) {
		departure->target = target->whole;
	} else {
		departure->name = xstrdup(name);
	}
	return true;
}

static void add_branch(void *context, const struct branch *branch)
{
	const struct scan *scan = context;
	struct routine *routine = scan->routine;
	struct departure departure = {
		.offset = scan->position + branch->offset - scan->start,
		.size = branch->size,
		.call = branch->call,
		.indirect = branch->indirect,
		.alternative = scan->alternative,
	};

	if (!branch->indirect && !aim(scan, branch, &departure))
		return;
	if (branch->indirect && branch->to.symbol && !strcmp(branch->to.symbol, "pv_ops"))
		departure.name = xstrdup("paravirt");
	if (departure.name)
		code_clean_name(departure.name);
	routine->departures = grow(routine->departures, routine->nr_departures, sizeof(departure));
	routine->departures[routine->nr_departures++] = departure;
}

static void scan_bytes(struct scan *scan, size_t section, u64 start, u64 size)
{
	scan->section = section;
	scan->start = start;
	scan->end = start + size;
	scan->code->undecoded += decoder_scan(scan->decoder, &scan->sections[section], start,
					      scan->end, add_branch, scan);
}

static void scan_alternative(struct scan *scan, const struct place *original, u64 original_size,
			     const struct place *replacement, u64 size)
{
	const struct section *section = &scan->sections[replacement->section];
	struct routine *routine = code_routine_at(scan->code, original);

	if (!routine)
		return;
	scan->routine = routine;
	scan->position = original->offset - routine->start;
	for (size_t i = 0; i < routine->nr_departures; i++) {
		if (routine->departures[i].offset - scan->position < original_size)
			routine->departures[i].alternative = true;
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
		struct place place = table->relocations[i].to;
		struct routine *routine = code_routine_at(code, &place);

		place.offset += PATCH_PREFIX;
		if (!routine && architecture == ARCH_ARM64)
			routine = code_routine_at(code, &place);
		if (routine)
			routine->hookable = true;
	}
}

int code_find_departures(struct code *code, enum architecture architecture,
			 const struct section *sections, size_t nr_sections)
{
	struct scan scan = {
		.code = code, .sections = sections, .decoder = decoder_open(architecture)
	};

	if (!scan.decoder)
		return -1;
	for (size_t i = 0; i < nr_sections; i++) {
		if (!strcmp(sections[i].name, "__mcount_loc") ||
		    !strcmp(sections[i].name, "__patchable_function_entries"))
			mark_hookable(code, architecture, &sections[i]);
	}
	for (size_t i = 0; i < code->count; i++) {
		scan.routine = &code->routines[i];
		if (!scan.routine->alias && !starts_with(scan.routine->name, STATIC_CALL))
			scan_bytes(&scan, scan.routine->section, scan.routine->start,
				   scan.routine->size);
	}
	for (size_t i = 0; i < nr_sections; i++) {
		if (!strcmp(sections[i].name, ".altinstructions"))
			scan_alternatives(&scan, &sections[i]);
	}
	decoder_close(scan.decoder);
	return 0;
}
