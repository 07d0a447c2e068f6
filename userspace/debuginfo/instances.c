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
	Dwarf_CU *unit = NULL;
	Dwarf_Die die;

	while (binary->dwarf &&
	       !dwarf_get_units(binary->dwarf, unit, &unit, NULL, NULL, &die, NULL))
		walk_children(&walk, &die, NULL, 0);
}

bool instance_is_from(struct instance *instance, const char *file)
{
	const char *path = dwarf_decl_file(&instance->die), *tail;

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
