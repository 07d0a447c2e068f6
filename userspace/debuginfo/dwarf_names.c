// SPDX-License-Identifier: GPL-2.0
/* Finds types and variables in DWARF by name. A name with conflicting definitions is not found. */
#include <dwarf.h>

#include "debuginfo/dwarf_reader.h"

#define COMPARE_DEPTH	3
#define TAG_EXTERN	(-1)	/* stands for the declaration of a variable */

struct definition {
	struct definition *next;	/* the next one with the same hash */
	Dwarf_Die die;
	const char *name;
	int tag;
	u64 fingerprint;	/* equal in all compilation units that repeat a definition */
};

static void add_definition(struct dwarf_reader *reader, struct definition new)
{
	u64 hash = hash_name(new.name);
	struct definition *copy;

	new.next = map_get(&reader->names, hash);
	for (const struct definition *old = new.next; old; old = old->next) {
		if (old->fingerprint == new.fingerprint && old->tag == new.tag &&
		    !strcmp(old->name, new.name))
			return;
	}
	copy = pool_alloc(&reader->pool, 1, sizeof(*copy));
	*copy = new;
	map_put(&reader->names, hash, copy);
}

static void index_name(struct dwarf_reader *reader, Dwarf_Die *die)
{
	struct definition new = { .die = *die, .tag = dwarf_tag(die) };

	if (new.tag != DW_TAG_structure_type && new.tag != DW_TAG_union_type &&
	    new.tag != DW_TAG_enumeration_type && new.tag != DW_TAG_typedef &&
	    new.tag != DW_TAG_base_type && new.tag != DW_TAG_variable)
		return;
	new.name = dwarf_diename(die);
	if (!new.name)
		return;
	new.fingerprint = die_number(die, DW_AT_byte_size, 0) << 32 ^
			  die_number(die, DW_AT_decl_line, 0);
	if (dwarf_hasattr(die, DW_AT_declaration)) {
		if (new.tag != DW_TAG_variable)
			return;
		new.tag = TAG_EXTERN;
	} else if (new.tag == DW_TAG_variable) {
		if (!dwarf_hasattr(die, DW_AT_location))
			return;
		new.fingerprint = (uintptr_t)die->addr;
	}
	add_definition(reader, new);
}

/* A constant's entry holds its enum, and has its value as the fingerprint. */
static void index_enumerators(struct dwarf_reader *reader, Dwarf_Die *die)
{
	struct definition new = { .die = *die, .tag = DW_TAG_enumerator };
	Dwarf_Die child;

	if (dwarf_tag(die) != DW_TAG_enumeration_type)
		return;
	for_each_child(&child, die) {
		new.name = dwarf_diename(&child);
		new.fingerprint = die_number(&child, DW_AT_const_value, 0);
		if (new.name)
			add_definition(reader, new);
	}
}

static void index_all(struct dwarf_reader *reader,
		      void (*index)(struct dwarf_reader *reader, Dwarf_Die *die))
{
	Dwarf_Die die;

	for (size_t i = 0; i < reader->binary->nr_units; i++) {
		for_each_child(&die, &reader->binary->units[i].contents)
			index(reader, &die);
	}
}

static bool same_name(const char *a, const char *b)
{
	return !strcmp(a ?: "", b ?: "");
}

static bool types_match(const struct type *a, const struct type *b, unsigned int depth)
{
	a = type_plain(a);
	b = type_plain(b);
	if (!same_name(a->name, b->name))
		return false;
	if (!depth || a->kind == TYPE_OPAQUE || b->kind == TYPE_OPAQUE)
		return true;
	if (a->kind != b->kind || a->size != b->size || a->count != b->count)
		return false;
	if (a->kind == TYPE_POINTER || a->kind == TYPE_ARRAY)
		return types_match(type_target(a), type_target(b), depth - 1);
	for (u64 i = 0; a->members && i < a->count; i++) {
		if (a->members[i].bit_offset != b->members[i].bit_offset ||
		    !same_name(a->members[i].name, b->members[i].name) ||
		    !types_match(a->members[i].type, b->members[i].type, 0))
			return false;
	}
	for (u64 i = 0; a->enumerators && i < a->count; i++) {
		if (a->enumerators[i].value != b->enumerators[i].value ||
		    !same_name(a->enumerators[i].name, b->enumerators[i].name))
			return false;
	}
	return true;
}

static struct definition *next_named(struct definition *at, int tag, const char *name)
{
	while (at && (at->tag != tag || strcmp(at->name, name)))
		at = at->next;
	return at;
}

static struct definition *first_named(struct dwarf_reader *reader, int tag, const char *name)
{
	bool constant = tag == DW_TAG_enumerator;
	bool *indexed = constant ? &reader->has_enumerators : &reader->has_names;

	if (!*indexed)
		index_all(reader, constant ? index_enumerators : index_name);
	*indexed = true;
	return next_named(map_get(&reader->names, hash_name(name)), tag, name);
}

static const struct type *find(struct dwarf_reader *reader, int tag, const char *name)
{
	const struct type *found = NULL;

	for (struct definition *at = first_named(reader, tag, name); at;
	     at = next_named(at->next, tag, name)) {
		const struct type *type = tag == DW_TAG_variable || tag == TAG_EXTERN ?
			die_type(reader, &at->die) : die_as_type(reader, &at->die);

		if (found && !types_match(found, type, COMPARE_DEPTH))
			return NULL;
		if (!found || type_plain(found)->kind == TYPE_OPAQUE)
			found = type;
	}
	return found;
}

const struct type *dwarf_reader_type(struct dwarf_reader *reader, const char *name)
{
	const struct type *type;

	if (!strncmp(name, "struct ", 7))
		return find(reader, DW_TAG_structure_type, name + 7);
	if (!strncmp(name, "union ", 6))
		return find(reader, DW_TAG_union_type, name + 6);
	if (!strncmp(name, "enum ", 5))
		return find(reader, DW_TAG_enumeration_type, name + 5);
	type = find(reader, DW_TAG_typedef, name) ?: find(reader, DW_TAG_base_type, name);
	if (!type && gcc_spelling(name))
		type = find(reader, DW_TAG_base_type, gcc_spelling(name));
	return type;
}

const struct type *dwarf_reader_variable(struct dwarf_reader *reader, const char *name)
{
	return find(reader, first_named(reader, DW_TAG_variable, name) ? DW_TAG_variable :
									 TAG_EXTERN, name);
}

const struct type *dwarf_reader_enumerator(struct dwarf_reader *reader, const char *name,
					   u64 *value)
{
	struct definition *only = first_named(reader, DW_TAG_enumerator, name);

	if (!only || next_named(only->next, DW_TAG_enumerator, name))
		return NULL;
	*value = only->fingerprint;
	return die_as_type(reader, &only->die);
}
