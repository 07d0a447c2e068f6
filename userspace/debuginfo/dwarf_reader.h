/* SPDX-License-Identifier: GPL-2.0 */
/* Types and prototypes from the DWARF of one file. Each is read when it is first asked for. */
#ifndef DEBUGINFO_DWARF_READER_H
#define DEBUGINFO_DWARF_READER_H

#include "base/map.h"
#include "base/memory.h"
#include "debuginfo/binary.h"

struct dwarf_reader {
	struct binary *binary;
	struct pool pool;		/* holds the types, prototypes and names */
	struct map types;		/* by the address of the DIE in memory */
	unsigned int depth;		/* how deeply the types that are being read are nested */

	struct code_range *ranges;	/* of compilation units, by address */
	size_t nr_ranges;
	bool has_ranges;
	struct map indexed;		/* the compilation units that are in @functions */
	struct map functions;		/* by address */
	struct map prototypes;		/* by address: the last one made */

	struct map names;		/* by hash */
	bool has_names, has_enumerators;
};

/* @binary must have DWARF, and must outlive the reader. */
struct dwarf_reader *dwarf_reader_new(struct binary *binary);
void dwarf_reader_free(struct dwarf_reader *reader);

/* Like unit_prototype(), types_find(), types_variable() and types_enumerator(). */
const struct prototype *dwarf_reader_prototype(struct dwarf_reader *reader, const char *symbol,
					       unsigned int nth, unsigned int count);
const struct type *dwarf_reader_type(struct dwarf_reader *reader, const char *name);
const struct type *dwarf_reader_variable(struct dwarf_reader *reader, const char *name);
const struct type *dwarf_reader_enumerator(struct dwarf_reader *reader, const char *name,
					   u64 *value);

/* How @name is declared in the source file of the function @symbol. It may have been inlined. */
const struct prototype *dwarf_reader_declared(struct dwarf_reader *reader, const char *symbol,
					      const char *name);

/* The rest is for the files of this folder alone. */

/* The type that @die defines, and the one in its DW_AT_type. An unreadable type is opaque. */
const struct type *die_as_type(struct dwarf_reader *reader, Dwarf_Die *die);
const struct type *die_type(struct dwarf_reader *reader, Dwarf_Die *die);

/* Fills in where @parameter, which @die describes, is when @function begins at @entry. */
void die_locate(struct dwarf_reader *reader, Dwarf_Die *function, Dwarf_Addr entry, Dwarf_Die *die,
		struct parameter *parameter);

/* The compiler and flags that built the compilation unit of @die, or "" if that is unknown. */
const char *die_producer(Dwarf_Die *die);

static inline u64 die_number(Dwarf_Die *die, unsigned int name, u64 otherwise)
{
	Dwarf_Attribute attribute;
	Dwarf_Word value;

	return dwarf_formudata(dwarf_attr(die, name, &attribute), &value) ? otherwise : value;
}

#define for_each_child(child, parent) \
	for (int end = dwarf_child(parent, child); !end; end = dwarf_siblingof(child, child))

#endif /* DEBUGINFO_DWARF_READER_H */
