// SPDX-License-Identifier: GPL-2.0
/* Walks the DWARF of a file for the inlined and out-of-line instances of its functions. */
#include <dwarf.h>

#include "debuginfo/dwarf_reader.h"
#include "debuginfo/instances.h"

#define MAX_DEPTH	128

struct walk {
	const struct binary *binary;
	void (*visit)(struct instance *instance, void *context);
	void *context;
};

static bool has_code(Dwarf_Die *die)
{
	return dwarf_hasattr(die, DW_AT_low_pc) || dwarf_hasattr(die, DW_AT_ranges);
}

static void walk_children(const struct walk *walk, Dwarf_Die *parent, const char *inlined_into,
			  unsigned int depth)
{
	Dwarf_Die die;

	if (depth > MAX_DEPTH)
		return;
	for_each_child(&die, parent) {
		int tag = dwarf_tag(&die);
		struct instance instance = { .binary = walk->binary, .die = die };

		if (tag == DW_TAG_lexical_block) {
			walk_children(walk, &die, inlined_into, depth + 1);
			continue;
		}
		if (tag == DW_TAG_inlined_subroutine && inlined_into)
			instance.inlined_into = inlined_into;
		else if (tag != DW_TAG_subprogram || !has_code(&die))
			continue;
		instance.name = dwarf_diename(&die);
		if (instance.name)
			walk->visit(&instance, walk->context);
		walk_children(walk, &die, instance.inlined_into ?: instance.name, depth + 1);
	}
}

void instances_walk(struct binary *binary, void (*visit)(struct instance *instance, void *context),
		    void *context)
{
	const struct walk walk = { binary, visit, context };

	for (size_t i = 0; i < binary->nr_units; i++)
		walk_children(&walk, &binary->units[i].contents, NULL, 0);
}

void instances_walk_unit(struct binary *binary, Dwarf_Addr address,
			 void (*visit)(struct instance *instance, void *context), void *context)
{
	const struct walk walk = { binary, visit, context };
	/* See binary_entry_slack(). */
	Dwarf_Addr slack = binary->architecture == ARCH_ARM64 ? 3 * ARM64_INSTRUCTION : 0;

	address -= binary->bias;
	for (size_t i = 0; i < binary->nr_units; i++) {
		struct dwarf_unit *unit = &binary->units[i];

		if (dwarf_haspc(&unit->top, address) > 0 ||
		    (slack && dwarf_haspc(&unit->top, address + slack) > 0))
			walk_children(&walk, &unit->contents, NULL, 0);
	}
}

const char *declaring_file(Dwarf_Die *die)
{
	Dwarf_Attribute attribute;
	Dwarf_Files *files;
	Dwarf_Word index;
	Dwarf_Die unit;

	if (dwarf_formudata(dwarf_attr_integrate(die, DW_AT_decl_file, &attribute), &index) ||
	    !dwarf_cu_die(attribute.cu, &unit, NULL, NULL, NULL, NULL, NULL, NULL) ||
	    dwarf_getsrcfiles(&unit, &files, NULL))
		return NULL;
	return dwarf_filesrc(files, index, NULL, NULL);
}

bool instance_is_from(struct instance *instance, const char *file)
{
	const char *path = declaring_file(&instance->die), *tail;

	if (!path || strlen(path) < strlen(file))
		return false;
	tail = path + strlen(path) - strlen(file);
	return !strcmp(tail, file) && (tail == path || tail[-1] == '/');
}

bool instance_address(struct instance *instance, Dwarf_Addr *address)
{
	Dwarf_Addr base, end;

	/* A function with a cold part has ranges, of which the first is its entry. */
	if (dwarf_ranges(&instance->die, 0, &base, address, &end) <= 0)
		return false;
	*address += instance->binary->bias;
	return true;
}

enum instance_mcount instance_mcount(struct instance *instance)
{
	const char *producer = die_producer(&instance->die);

	/* On x86, -fpatchable-function-entry only makes padding. */
	if (strstr(producer, " -p ") || strstr(producer, " -pg") ||
	    (instance->binary->architecture == ARCH_ARM64 &&
	     strstr(producer, " -fpatchable-function-entry")))
		return MCOUNT_ON;
	if (strstr(producer, "GNU AS") || (strstr(producer, "GNU C") && strstr(producer, " -O")))
		return MCOUNT_OFF;
	return MCOUNT_UNKNOWN;
}
