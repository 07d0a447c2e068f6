// SPDX-License-Identifier: GPL-2.0
/* Walks the DWARF of a file for the inlined and out-of-line instances of its functions. */
#include <dwarf.h>

#include "debuginfo/dwarf_unit.h"
#include "debuginfo/inline_ranges.h"

#define MAX_DEPTH	128

struct walk {
	const struct binary *binary;
	void (*visit)(struct body *body, void *context);
	void *context;
};

static bool has_code(Dwarf_Die *die)
{
	return dwarf_hasattr(die, DW_AT_low_pc) || dwarf_hasattr(die, DW_AT_ranges);
}

static void walk_children(const struct walk *walk, Dwarf_Die *parent, const char *host,
			  unsigned int depth)
{
	Dwarf_Die die;

	if (depth > MAX_DEPTH)
		return;
	for_each_child(&die, parent) {
		int tag = dwarf_tag(&die);
		struct body body = { .binary = walk->binary, .die = die };

		if (tag == DW_TAG_lexical_block) {
			walk_children(walk, &die, host, depth + 1);
			continue;
		}
		if (tag == DW_TAG_inlined_subroutine && host)
			body.host = host;
		else if (tag != DW_TAG_subprogram || !has_code(&die))
			continue;
		body.name = dwarf_diename(&die);
		if (body.name)
			walk->visit(&body, walk->context);
		walk_children(walk, &die, body.host ?: body.name, depth + 1);
	}
}

void bodies_walk(struct binary *binary, void (*visit)(struct body *body, void *context),
		 void *context)
{
	const struct walk walk = { binary, visit, context };
	Dwarf_CU *unit = NULL;
	Dwarf_Die die;

	while (binary->dwarf &&
	       !dwarf_get_units(binary->dwarf, unit, &unit, NULL, NULL, &die, NULL))
		walk_children(&walk, &die, NULL, 0);
}

bool body_is_from(struct body *body, const char *file)
{
	const char *path = dwarf_decl_file(&body->die), *tail;

	if (!path || strlen(path) < strlen(file))
		return false;
	tail = path + strlen(path) - strlen(file);
	return !strcmp(tail, file) && (tail == path || tail[-1] == '/');
}

bool body_address(struct body *body, Dwarf_Addr *address)
{
	Dwarf_Addr base, end;

	/* A function with a cold part has ranges, of which the first is its entry. */
	if (dwarf_ranges(&body->die, 0, &base, address, &end) <= 0)
		return false;
	*address += body->binary->bias;
	return true;
}

enum body_hooks body_hooks(struct body *body)
{
	const char *producer = die_producer(&body->die);

	/* On x86, -fpatchable-function-entry only makes padding. */
	if (strstr(producer, " -p ") || strstr(producer, " -pg") ||
	    (body->binary->architecture == ARCH_ARM64 &&
	     strstr(producer, " -fpatchable-function-entry")))
		return HOOKS_ON;
	if (strstr(producer, "GNU AS") || (strstr(producer, "GNU C") && strstr(producer, " -O")))
		return HOOKS_OFF;
	return HOOKS_UNKNOWN;
}
