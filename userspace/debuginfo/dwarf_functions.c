// SPDX-License-Identifier: GPL-2.0
/* Finds a function's prototype in DWARF by its address, reading only its compilation unit. */
#include <dwarf.h>

#include "base/array.h"
#include "debuginfo/dwarf_reader.h"
#include "debuginfo/suffixes.h"
#include "kmod/lib/pattern.h"

#define ORIGINS_MAX	16

struct code_range {
	Dwarf_Addr start, end;
	Dwarf_Die unit;
};

static int compare_ranges(const void *left, const void *right)
{
	const struct code_range *a = left, *b = right;

	return ascending(a->start, b->start);
}

static int compare_address(const void *key, const void *item)
{
	const struct code_range *range = item;
	const Dwarf_Addr *address = key;

	return (*address >= range->end) - (*address < range->start);
}

static void index_ranges(struct dwarf_reader *reader)
{
	struct code_range range;
	Dwarf_Addr base;

	reader->has_ranges = true;
	for (size_t i = 0; i < reader->binary->nr_units; i++) {
		struct dwarf_unit *unit = &reader->binary->units[i];
		ptrdiff_t at = 0;

		range.unit = unit->contents;
		while ((at = dwarf_ranges(&unit->top, at, &base, &range.start, &range.end)) > 0) {
			/* Code that the linker has discarded is left with the address 0. */
			if (!range.start || range.start >= range.end)
				continue;
			array_add(reader->ranges, reader->nr_ranges, range);
		}
	}
	array_sort(reader->ranges, reader->nr_ranges, compare_ranges);
}

static void index_unit(struct dwarf_reader *reader, Dwarf_Die *unit)
{
	Dwarf_Addr base, start, stop;
	Dwarf_Die die;

	map_put(&reader->indexed, (uintptr_t)unit->addr, unit);
	for_each_child(&die, unit) {
		if (dwarf_tag(&die) != DW_TAG_subprogram)
			continue;
		for (ptrdiff_t at = 0; (at = dwarf_ranges(&die, at, &base, &start, &stop)) > 0;) {
			Dwarf_Die *function;

			if (start >= stop)
				continue;
			function = pool_alloc(&reader->pool, 1, sizeof(*function));
			*function = die;
			map_put(&reader->functions, start, function);
		}
	}
}

/*
 * GCC folds functions whose code is the same. The folded one keeps its symbol, as
 * a jump, a copy or an alias, but DWARF describes it with no address.
 */
static bool find_folded(Dwarf_Die *unit, const char *symbol, Dwarf_Die *die)
{
	for_each_child(die, unit) {
		if (dwarf_tag(die) == DW_TAG_subprogram && !dwarf_hasattr(die, DW_AT_declaration) &&
		    !dwarf_hasattr(die, DW_AT_low_pc) && !dwarf_hasattr(die, DW_AT_ranges) &&
		    !strcmp(dwarf_diename(die) ?: "", symbol))
			return true;
	}
	return false;
}

/* Returns the compilation unit with code at @address, after indexing its functions; or NULL. */
static Dwarf_Die *unit_at(struct dwarf_reader *reader, Dwarf_Addr address)
{
	struct code_range *range;

	if (!reader->has_ranges)
		index_ranges(reader);
	range = array_find(&address, reader->ranges, reader->nr_ranges, compare_address);
	if (!range)
		return NULL;
	if (!map_get(&reader->indexed, (uintptr_t)range->unit.addr))
		index_unit(reader, &range->unit);
	return &range->unit;
}

/* Where DWARF says that the function begins, up to @slack bytes past @address; else @address. */
static Dwarf_Addr entry_in_dwarf(struct dwarf_reader *reader, Dwarf_Addr address,
				 unsigned int slack)
{
	for (Dwarf_Addr at = address; at - address <= slack; at += ARM64_INSTRUCTION) {
		if (unit_at(reader, at) && map_get(&reader->functions, at))
			return at;
	}
	return address;
}

static bool find_function(struct dwarf_reader *reader, const char *symbol, Dwarf_Addr address,
			  Dwarf_Die *die)
{
	char *name __free(free) = xasprintf("%.*s", (int)kft_base_length(symbol), symbol);
	Dwarf_Die *unit = unit_at(reader, address), *there;

	if (!unit)
		return false;
	there = map_get(&reader->functions, address);
	if (suffix_kind(symbol) != SUFFIX_CLONE &&
	    (!there || strcmp(dwarf_diename(there) ?: "", name)) && find_folded(unit, name, die))
		return true;
	if (there)
		*die = *there;
	return there;
}

/* Follows DW_AT_abstract_origin to the DIE that has all the parameters, as in the source. */
static Dwarf_Die origin_of(const Dwarf_Die *copy)
{
	Dwarf_Die die = *copy, next;
	Dwarf_Attribute attribute;

	for (int i = 0; i < ORIGINS_MAX; i++) {
		if (!dwarf_formref_die(dwarf_attr(&die, DW_AT_abstract_origin, &attribute), &next))
			break;
		die = next;
	}
	return die;
}

static bool has_flag(Dwarf_Die *die, unsigned int name)
{
	Dwarf_Attribute attribute;
	bool flag;

	return !dwarf_formflag(dwarf_attr_integrate(die, name, &attribute), &flag) && flag;
}

const char *die_producer(Dwarf_Die *die)
{
	Dwarf_Attribute attribute;
	Dwarf_Die unit;

	if (!dwarf_diecu(die, &unit, NULL, NULL))
		return "";
	return dwarf_formstring(dwarf_attr(&unit, DW_AT_producer, &attribute)) ?: "";
}

/* Clang drops and splits the parameters of static functions without renaming them. */
static bool may_be_rewritten(Dwarf_Die *function)
{
	Dwarf_Attribute attribute;
	Dwarf_Word convention;

	if (!dwarf_formudata(dwarf_attr_integrate(function, DW_AT_calling_convention, &attribute),
			     &convention) && convention != DW_CC_normal)
		return true;
	return !has_flag(function, DW_AT_external) && strstr(die_producer(function), "clang");
}

static void locate(struct dwarf_reader *reader, Dwarf_Die *function, Dwarf_Addr entry,
		   const Dwarf_Die *declared, struct parameter *parameter)
{
	Dwarf_Die die;

	for_each_child(&die, function) {
		if (dwarf_tag(&die) == DW_TAG_formal_parameter && !parameter->nr_locations &&
		    origin_of(&die).addr == declared->addr)
			die_locate(reader, function, entry, &die, parameter);
	}
}

static struct prototype *read_prototype(struct dwarf_reader *reader, Dwarf_Die *function,
					Dwarf_Addr entry, const char *symbol)
{
	struct prototype *prototype = pool_alloc(&reader->pool, 1, sizeof(*prototype));
	Dwarf_Die origin = origin_of(function), die;
	size_t count = 0, size = strlen(symbol) + 1;
	struct parameter *parameter;

	prototype->name = memcpy(pool_alloc(&reader->pool, size, 1), symbol, size);
	prototype->is_clone = suffix_kind(symbol) == SUFFIX_CLONE || may_be_rewritten(function);
	prototype->result = die_type(reader, &origin);
	if (prototype->is_clone && type_plain(prototype->result)->kind != TYPE_VOID)
		prototype->result = NULL;
	for_each_child(&die, &origin) {
		count += dwarf_tag(&die) == DW_TAG_formal_parameter;
		prototype->variadic |= dwarf_tag(&die) == DW_TAG_unspecified_parameters;
	}
	parameter = pool_alloc(&reader->pool, count, sizeof(*parameter));
	prototype->parameters = parameter;
	prototype->nr_parameters = count;
	for_each_child(&die, &origin) {
		if (dwarf_tag(&die) != DW_TAG_formal_parameter)
			continue;
		parameter->name = dwarf_diename(&die);
		parameter->type = die_type(reader, &die);
		if (prototype->is_clone)
			locate(reader, function, entry, &die, parameter);
		parameter++;
	}
	return prototype;
}

static bool find_entry(struct dwarf_reader *reader, const char *symbol, unsigned int nth,
		       unsigned int count, Dwarf_Addr *entry)
{
	symbol = binary_linked_name(reader->binary, symbol, &nth, count);
	if (!symbol || !binary_function(reader->binary, symbol, nth, entry))
		return false;
	*entry = entry_in_dwarf(reader, *entry - reader->binary->bias,
				binary_entry_slack(reader->binary, symbol, nth));
	return true;
}

const struct prototype *dwarf_reader_prototype(struct dwarf_reader *reader, const char *symbol,
					       unsigned int nth, unsigned int count)
{
	struct prototype *prototype;
	Dwarf_Die function;
	Dwarf_Addr entry;

	/* A cold part is jumped to, not called. */
	if (kft_cold_prefix(symbol) || !find_entry(reader, symbol, nth, count, &entry))
		return NULL;
	prototype = map_get(&reader->prototypes, entry);
	if (prototype && !strcmp(prototype->name, symbol))
		return prototype;
	/* Assembly, other languages and -g1 give functions a DIE too, but with no C prototype. */
	if (!find_function(reader, symbol, entry, &function) ||
	    !has_flag(&function, DW_AT_prototyped))
		return NULL;
	prototype = read_prototype(reader, &function, entry, symbol);
	map_put(&reader->prototypes, entry, prototype);
	return prototype;
}

const struct prototype *dwarf_reader_declared(struct dwarf_reader *reader, const char *symbol,
					      const char *name)
{
	Dwarf_Die *unit, die;
	Dwarf_Addr entry;

	unit = find_entry(reader, symbol, 0, 1, &entry) ? unit_at(reader, entry) : NULL;
	if (!unit)
		return NULL;
	for_each_child(&die, unit) {
		if (dwarf_tag(&die) == DW_TAG_subprogram && !strcmp(dwarf_diename(&die) ?: "", name))
			return read_prototype(reader, &die, entry, name);
	}
	return NULL;
}
