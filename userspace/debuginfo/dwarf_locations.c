// SPDX-License-Identifier: GPL-2.0
/* Reads from DWARF where a clone's parameters are at its entry. Uncertain parts are left out. */
#include <dwarf.h>

#include "debuginfo/dwarf_reader.h"
#include "types/signature.h"

#define PARTS_MAX	32
#define WORD		8
#define X86_64_SP	7
#define ARM64_SP	31

struct locator {
	enum architecture architecture;
	bool base_is_cfa;
	Dwarf_Attribute attribute;
	u64 size;		/* of the parameter */
	struct location parts[PARTS_MAX];
	unsigned int nr_parts;
};

static void add(struct locator *locator, struct location part)
{
	if (locator->nr_parts < PARTS_MAX && part.size &&
	    (u64)part.offset + part.size <= locator->size &&
	    (part.kind == LOCATION_STACK || part.size <= WORD))
		locator->parts[locator->nr_parts++] = part;
}

static void add_bytes(struct locator *locator, const Dwarf_Block *block, u32 offset, u32 size)
{
	for (u64 at = 0; block->length >= size && at < size; at += WORD) {
		struct location part = { LOCATION_CONSTANT, 0, offset + at,
					 size - at < WORD ? size - at : WORD };

		memcpy(&part.number, block->data + at, part.size);
		add(locator, part);
	}
}

static bool is_register(const Dwarf_Op *op, u64 *number)
{
	*number = op->atom == DW_OP_regx ? op->number : (u64)op->atom - DW_OP_reg0;
	return op->atom == DW_OP_regx || (op->atom >= DW_OP_reg0 && op->atom <= DW_OP_reg31);
}

/* Reads a value that the single operation @op computes: a constant, or a register's contents. */
static bool read_value(struct locator *locator, const Dwarf_Op *op, struct location *part)
{
	Dwarf_Attribute inner;
	Dwarf_Op *ops;
	size_t count;

	part->kind = LOCATION_CONSTANT;
	if (op->atom >= DW_OP_lit0 && op->atom <= DW_OP_lit31) {
		part->number = op->atom - DW_OP_lit0;
		return true;
	}
	if (op->atom >= DW_OP_const1u && op->atom <= DW_OP_consts) {
		part->number = op->number;
		return true;
	}
	part->kind = LOCATION_REGISTER;
	if (op->atom >= DW_OP_breg0 && op->atom <= DW_OP_breg31) {
		part->number = op->atom - DW_OP_breg0;
		return !op->number;
	}
	return (op->atom == DW_OP_entry_value || op->atom == DW_OP_GNU_entry_value) &&
	       !dwarf_getlocation_attr(&locator->attribute, op, &inner) &&
	       !dwarf_getlocation(&inner, &ops, &count) && count == 1 &&
	       is_register(ops, &part->number);
}

static bool read_storage(const struct locator *locator, const Dwarf_Op *op, struct location *part)
{
	bool x86 = locator->architecture == ARCH_X86_64;

	part->kind = LOCATION_REGISTER;
	if (is_register(op, &part->number))
		return true;
	part->kind = LOCATION_STACK;
	if (op->atom == DW_OP_fbreg && locator->base_is_cfa)
		part->number = op->number;
	else if (op->atom == DW_OP_breg0 + (x86 ? X86_64_SP : ARM64_SP))
		part->number = op->number - (x86 ? WORD : 0);
	else
		return false;
	/* Below the CFA is the function's own frame, which it has yet to fill. */
	return part->number <= INT32_MAX;
}

static void read_part(struct locator *locator, Dwarf_Op *ops, size_t count, u64 offset, u64 size)
{
	struct location part = { .offset = offset, .size = size };
	Dwarf_Block block;
	bool known;

	if (offset > UINT32_MAX || size > UINT32_MAX)
		return;
	if (count == 1 && ops->atom == DW_OP_implicit_value) {
		if (!dwarf_getlocation_implicit_value(&locator->attribute, ops, &block))
			add_bytes(locator, &block, offset, size);
		return;
	}
	if (count == 2 && ops[1].atom == DW_OP_stack_value)
		known = read_value(locator, ops, &part);
	else
		known = count == 1 && read_storage(locator, ops, &part);
	/* A register that passes no argument is where the prologue will put the parameter later. */
	if (known && (part.kind != LOCATION_REGISTER ||
		      argument_register(locator->architecture, part.number) >= 0))
		add(locator, part);
}

static void read_expression(struct locator *locator, Dwarf_Op *ops, size_t count)
{
	size_t first = 0;
	u64 offset = 0;		/* in bits */

	for (size_t i = 0; i < count; i++) {
		bool bytes = ops[i].atom == DW_OP_piece;
		u64 size = ops[i].number * (bytes ? 8 : 1);

		if (!bytes && ops[i].atom != DW_OP_bit_piece)
			continue;
		if (!(offset % 8) && !(size % 8) && (bytes || !ops[i].number2))
			read_part(locator, ops + first, i - first, offset / 8, size / 8);
		offset += size;
		first = i + 1;
	}
	if (!first)
		read_part(locator, ops, count, 0, locator->size);
}

static void read_constant(struct locator *locator)
{
	struct location part = { .kind = LOCATION_CONSTANT, .size = locator->size };
	Dwarf_Block block;
	Dwarf_Word value;

	if (!dwarf_formblock(&locator->attribute, &block)) {
		add_bytes(locator, &block, 0, locator->size);
	} else if (!dwarf_formudata(&locator->attribute, &value)) {
		part.number = value;
		add(locator, part);
	}
}

void die_locate(struct dwarf_reader *reader, Dwarf_Die *function, Dwarf_Addr entry, Dwarf_Die *die,
		struct parameter *parameter)
{
	struct locator locator = {
		.architecture = reader->binary->architecture,
		.size = parameter->type->size,
	};
	Dwarf_Attribute base;
	Dwarf_Op *ops;
	size_t count;

	locator.base_is_cfa = dwarf_attr(function, DW_AT_frame_base, &base) &&
			      dwarf_getlocation_addr(&base, entry, &ops, &count, 1) == 1 &&
			      count == 1 && ops->atom == DW_OP_call_frame_cfa;
	if (dwarf_attr(die, DW_AT_const_value, &locator.attribute))
		read_constant(&locator);
	else if (dwarf_attr(die, DW_AT_location, &locator.attribute) &&
		 dwarf_getlocation_addr(&locator.attribute, entry, &ops, &count, 1) == 1)
		read_expression(&locator, ops, count);
	if (!locator.nr_parts)
		return;
	parameter->nr_locations = locator.nr_parts;
	parameter->locations = memcpy(pool_alloc(&reader->pool, locator.nr_parts,
						 sizeof(struct location)),
				      locator.parts, locator.nr_parts * sizeof(struct location));
}
