// SPDX-License-Identifier: GPL-2.0
/* Lists a file's DWARF units, wherever they are kept, and names the files that are missing. */
#include <dwarf.h>
#include <elfutils/libdwelf.h>
#include <unistd.h>

#include "base/array.h"
#include "base/message.h"
#include "debuginfo/binary.h"

static const char *string_of(Dwarf_Die *die, unsigned int name)
{
	Dwarf_Attribute attribute;

	return dwarf_formstring(dwarf_attr(die, name, &attribute));
}

static void report_missing(const struct binary *binary, Dwarf_Die *skeleton)
{
	const char *name = string_of(skeleton, DW_AT_dwo_name) ?:
			   string_of(skeleton, DW_AT_GNU_dwo_name) ?: "?";
	const char *home = *name == '/' ? NULL : string_of(skeleton, DW_AT_comp_dir);

	char *path __free(free) = xasprintf("%s%s%s", home ?: "", home ? "/" : "", name);
	char *more __free(free) = xasprintf(" (with %zu more)", binary->nr_missing - 1);
	bool exists = !access(path, R_OK);

	complain_once("%s has split DWARF, and %s%s %s, so types are lacking" MORE "%s",
		      binary->path, printable(path), binary->nr_missing > 1 ? more : "",
		      exists ? "cannot be used" : "is missing",
		      exists ? "it is of another build, or libdw cannot read it with type units or zstd; build without -gsplit-dwarf" :
			       "put the .dwo files there, or build without -gsplit-dwarf");
}

/* Adds the units of @dwarf whose type is @one or @other. */
static void add_shared(struct binary *binary, Dwarf *dwarf, u8 one, u8 other)
{
	Dwarf_CU *unit = NULL;
	Dwarf_Die die;
	u8 type;

	while (!dwarf_get_units(dwarf, unit, &unit, NULL, &type, &die, NULL)) {
		if (die.addr && (type == one || type == other))
			array_add(binary->units, binary->nr_units, (struct dwarf_unit){ die, die });
	}
}

/* dwz moves what several files share to one more. libdw opens that, but does not check it. */
static int add_alternate(struct binary *binary)
{
	const void *wanted, *found;
	const char *name;
	ssize_t size = dwelf_dwarf_gnu_debugaltlink(binary->dwarf, &name, &wanted);
	Dwarf *shared = size > 0 ? dwarf_getalt(binary->dwarf) : NULL;

	if (size <= 0)
		return 0;
	if (!shared || dwelf_elf_gnu_build_id(dwarf_getelf(shared), &found) != size ||
	    memcmp(found, wanted, size))
		return complain("cannot read the DWARF of %s: part of it is in %s, which is %s",
				binary->path, shown(name), shared ? "of another build" : "missing");
	add_shared(binary, shared, DW_UT_partial, DW_UT_compile);
	return 0;
}

int binary_list_units(struct binary *binary)
{
	Dwarf_Die top, split, missing = { 0 };
	Dwarf *last_split = NULL;
	Dwarf_CU *unit = NULL;
	u8 type;

	if (add_alternate(binary))
		return -1;
	while (!dwarf_get_units(binary->dwarf, unit, &unit, NULL, &type, &top, &split)) {
		bool is_split = type == DW_UT_skeleton;

		if (is_split && !split.addr && !binary->nr_missing++)
			missing = top;
		if (!top.addr || (is_split && !split.addr))
			continue;
		array_add(binary->units, binary->nr_units,
			  (struct dwarf_unit){ top, is_split ? split : top });
		/* All units may be in one package, a .dwp file. */
		if (is_split && dwarf_cu_getdwarf(split.cu) != last_split) {
			last_split = dwarf_cu_getdwarf(split.cu);
			add_shared(binary, last_split, DW_UT_split_type, DW_UT_type);
		}
	}
	if (binary->nr_missing)
		report_missing(binary, &missing);
	return 0;
}
