// SPDX-License-Identifier: GPL-2.0
/* Converts DWARF types to struct type, and owns the DWARF reader's memory. */
#include <dwarf.h>

#include "base/array.h"
#include "base/message.h"
#include "debuginfo/dwarf_reader.h"

#define DEPTH_MAX		200
#define DIMENSIONS_MAX		32
#define TAG_LLVM_ANNOTATION	0x6000
#define X86_SEG_GS		2	/* GCC's class for __seg_gs, which __percpu may be */

struct dwarf_type {
	struct type type;
	u32 member_align;	/* its alignment as a member, with attributes that calls ignore */
	struct dwarf_reader *reader;
	Dwarf_Die die;
};

static const struct dwarf_type void_type = {
	.type = { .kind = TYPE_VOID, .name = "void", .align = 1 },
	.member_align = 1,
};

static const struct dwarf_type unreadable = {
	.type = { .kind = TYPE_OPAQUE, .align = 1 },
	.member_align = 1,
};

/* What a transparent union of 8 or of 4 bytes is read as. */
static const struct dwarf_type any_pointer = {
	.type = { .kind = TYPE_POINTER, .size = 8, .align = 8, .target = &void_type.type },
	.member_align = 8,
};

static const struct dwarf_type any_int = {
	.type = { .kind = TYPE_INTEGER, .name = "unsigned int", .size = 4, .align = 4 },
	.member_align = 4,
};

struct dwarf_reader *dwarf_reader_new(struct binary *binary)
{
	struct dwarf_reader *reader = xcalloc(1, sizeof(*reader));

	reader->binary = binary;
	return reader;
}

void dwarf_reader_free(struct dwarf_reader *reader)
{
	if (!reader)
		return;
	pool_free(&reader->pool);
	free(reader->ranges);
	map_clear(&reader->types, NULL);
	map_clear(&reader->indexed, NULL);
	map_clear(&reader->functions, NULL);
	map_clear(&reader->prototypes, NULL);
	map_clear(&reader->names, NULL);
	free(reader);
}

static u32 member_align(const struct type *type)
{
	return ((const struct dwarf_type *)type)->member_align;
}

static u32 stated_align(Dwarf_Die *die)
{
	u32 align = die_number(die, DW_AT_alignment, 0);

	return align & (align - 1) ? 0 : align;
}

static u32 scalar_align(u64 size)
{
	return size && size <= 16 && !(size & (size - 1)) ? size : 0;
}

static size_t count_children(Dwarf_Die *die, int tag)
{
	size_t count = 0;
	Dwarf_Die child;

	for_each_child(&child, die)
		count += dwarf_tag(&child) == tag;
	return count;
}

static bool read_base(struct type *type, Dwarf_Die *die)
{
	u64 encoding = die_number(die, DW_AT_encoding, 0);

	type->is_signed = encoding == DW_ATE_signed || encoding == DW_ATE_signed_char;
	type->is_char = type->name && !strcmp(type->name, "char");
	type->align = scalar_align(type->size);
	if (encoding == DW_ATE_boolean)
		type->kind = TYPE_BOOL;
	else if (encoding == DW_ATE_float)
		type->kind = TYPE_FLOAT;
	else if (type->is_signed || encoding == DW_ATE_unsigned || encoding == DW_ATE_unsigned_char)
		type->kind = TYPE_INTEGER;
	else
		return false;
	return type->align;
}

static bool read_enum(struct dwarf_reader *reader, struct type *type, Dwarf_Die *die)
{
	struct enumerator *all = pool_alloc(&reader->pool, count_children(die, DW_TAG_enumerator),
					    sizeof(*all));
	Dwarf_Die child;

	type->kind = TYPE_ENUM;
	type->align = scalar_align(type->size);
	type->enumerators = all;
	type->is_signed = die_number(die, DW_AT_encoding, 0) == DW_ATE_signed ||
			  type_plain(die_type(reader, die))->is_signed;
	for_each_child(&child, die) {
		if (dwarf_tag(&child) == DW_TAG_enumerator && dwarf_diename(&child))
			all[type->count++] = (struct enumerator){
				.name = dwarf_diename(&child),
				.value = die_number(&child, DW_AT_const_value, 0),
			};
	}
	return type->align;
}

static const struct type *load_target(const struct type *pointer)
{
	struct dwarf_type *own = (struct dwarf_type *)pointer;

	own->type.target = die_type(own->reader, &own->die);
	return own->type.target;
}

/* Only Clang records __user and __percpu, as type tags. */
static bool has_tag(Dwarf_Die *pointer, const char *name)
{
	Dwarf_Attribute attribute;
	Dwarf_Die child;

	for_each_child(&child, pointer) {
		const char *tag = dwarf_formstring(dwarf_attr(&child, DW_AT_const_value,
							      &attribute));

		if (dwarf_tag(&child) == TAG_LLVM_ANNOTATION && tag && !strcmp(tag, name))
			return true;
	}
	return false;
}

static bool read_array(struct dwarf_reader *reader, struct dwarf_type *array, Dwarf_Die *die)
{
	const struct type *element = die_type(reader, die);
	u64 counts[DIMENSIONS_MAX];
	size_t dimensions = 0;
	Dwarf_Die child;

	for_each_child(&child, die) {
		if (dwarf_tag(&child) != DW_TAG_subrange_type)
			continue;
		if (dimensions == DIMENSIONS_MAX)
			return false;
		counts[dimensions++] = die_number(&child, DW_AT_count,
						  die_number(&child, DW_AT_upper_bound, -1) + 1);
	}
	if (!dimensions || dwarf_hasattr(die, DW_AT_GNU_vector))
		return false;
	while (dimensions--) {
		struct dwarf_type *row = dimensions ? pool_alloc(&reader->pool, 1, sizeof(*row)) :
						      array;

		row->type.kind = TYPE_ARRAY;
		row->type.target = element;
		row->type.count = counts[dimensions];
		row->member_align = member_align(element);
		row->type.align = row->member_align;
		if (__builtin_mul_overflow(element->size, row->type.count, &row->type.size))
			return false;
		element = &row->type;
	}
	return true;
}

static bool read_member(struct dwarf_reader *reader, struct member *member, Dwarf_Die *die)
{
	Dwarf_Attribute attribute;
	Dwarf_Word offset = 0;

	if (dwarf_attr(die, DW_AT_data_member_location, &attribute) &&
	    dwarf_formudata(&attribute, &offset)) {
		Dwarf_Op *ops;
		size_t count;

		if (dwarf_getlocation(&attribute, &ops, &count) || count != 1 ||
		    ops->atom != DW_OP_plus_uconst)
			return false;
		offset = ops->number;
	}
	member->name = dwarf_diename(die);
	member->type = die_type(reader, die);
	member->bit_size = die_number(die, DW_AT_bit_size, 0);
	member->bit_offset = die_number(die, DW_AT_data_bit_offset, 8 * offset);
	/* DW_AT_bit_offset counts from the top of a storage unit, and may be negative. */
	if (dwarf_hasattr(die, DW_AT_bit_offset))
		member->bit_offset += 8 * die_number(die, DW_AT_byte_size, member->type->size) -
				      die_number(die, DW_AT_bit_offset, 0) - member->bit_size;
	return true;
}

static bool member_fits(const struct member *member, u64 size)
{
	if (size > UINT64_MAX / 16 || member->bit_offset > 8 * size)
		return false;
	if (member->bit_size)
		return member->bit_size <= 8 * size - member->bit_offset &&
		       member->bit_size <= 8 * member->type->size;
	return member->type->size <= size - member->bit_offset / 8;
}

/* DWARF does not say that a struct is packed; only its layout can show it. */
static bool is_misplaced(const struct member *member, u32 align)
{
	u64 within = member->bit_offset % (8ULL * align);

	return member->bit_size ? within + member->bit_size > 8 * member->type->size : within;
}

static bool read_struct(struct dwarf_reader *reader, struct dwarf_type *own, Dwarf_Die *die)
{
	struct member *members = pool_alloc(&reader->pool, count_children(die, DW_TAG_member),
					    sizeof(*members));
	u32 natural = 1, stated = 1;
	struct type *type = &own->type;
	bool packed = false;
	Dwarf_Die child;

	type->kind = dwarf_tag(die) == DW_TAG_union_type ? TYPE_UNION : TYPE_STRUCT;
	type->members = members;
	for_each_child(&child, die) {
		struct member *member = &members[type->count];
		u32 align;

		if (dwarf_tag(&child) != DW_TAG_member)
			continue;
		if (!read_member(reader, member, &child) || !member_fits(member, type->size))
			return false;
		type->count++;
		align = stated_align(&child);
		stated = MAX(stated, align);
		align = align ?: member_align(member->type);
		natural = MAX(natural, align);
		packed |= is_misplaced(member, align);
	}
	type->align = packed || type->size % natural ? stated : natural;
	own->member_align = stated_align(die) ?: type->align;
	/* AAPCS64 goes by the members alone, and ignores an attribute of the whole. */
	if (reader->binary->architecture == ARCH_X86_64 || own->member_align < type->align)
		type->align = own->member_align;
	return true;
}

static bool read_type(struct dwarf_reader *reader, struct dwarf_type *own, Dwarf_Die *die)
{
	struct type *type = &own->type;

	switch (dwarf_tag(die)) {
	case DW_TAG_base_type:
		return read_base(type, die);
	case DW_TAG_enumeration_type:
		return read_enum(reader, type, die);
	case DW_TAG_structure_type:
	case DW_TAG_union_type:
		return read_struct(reader, own, die);
	case DW_TAG_array_type:
		return read_array(reader, own, die);
	case DW_TAG_pointer_type:
		*type = (struct type){ .kind = TYPE_POINTER, .size = 8, .align = 8,
				       .is_user = has_tag(die, "user"), .load = load_target };
		type->is_percpu = has_tag(die, "percpu") ||
				  (reader->binary->architecture == ARCH_X86_64 &&
				   die_number(die, DW_AT_address_class, 0) == X86_SEG_GS);
		return true;
	case DW_TAG_subroutine_type:
		*type = (struct type){ .kind = TYPE_FUNCTION, .align = 1 };
		return true;
	case DW_TAG_typedef:
	case DW_TAG_const_type:
		type->kind = dwarf_tag(die) == DW_TAG_typedef ? TYPE_TYPEDEF : TYPE_CONST;
		type->target = die_type(reader, die);
		if (type->kind == TYPE_TYPEDEF && type_is_transparent_union(type->target))
			type->target = type->target->size == 8 ? &any_pointer.type : &any_int.type;
		type->size = type->target->size;
		type->align = type->target->align;
		own->member_align = stated_align(die) ?: member_align(type->target);
		return type->kind == TYPE_CONST || type->name;
	default:
		return false;
	}
}

static const struct type *referred_type(struct dwarf_reader *reader, Dwarf_Attribute *attribute)
{
	Dwarf_Die target;

	if (dwarf_formref_die(attribute, &target))
		return die_as_type(reader, &target);
	if (dwarf_whatform(attribute) == DW_FORM_ref_sig8)
		complain_once("some types of %s are in type units that cannot be read" MORE
			      "build without -fdebug-types-section", reader->binary->path);
	return &unreadable.type;
}

static const struct type *make_type(struct dwarf_reader *reader, Dwarf_Die *die)
{
	const char *name = dwarf_diename(die);
	int tag = dwarf_tag(die);
	Dwarf_Attribute signature;
	struct dwarf_type *own;

	/* This stands for a type that is defined in a type unit. */
	if (dwarf_attr(die, DW_AT_signature, &signature))
		return referred_type(reader, &signature);
	if (tag == DW_TAG_volatile_type || tag == DW_TAG_restrict_type || tag == DW_TAG_atomic_type)
		return die_type(reader, die);
	own = pool_alloc(&reader->pool, 1, sizeof(*own));
	own->reader = reader;
	own->die = *die;
	own->type.name = name;
	own->type.size = die_number(die, DW_AT_byte_size, 0);
	if (dwarf_hasattr(die, DW_AT_declaration) || !read_type(reader, own, die))
		own->type = (struct type){ .kind = TYPE_OPAQUE, .name = name, .align = 1 };
	own->member_align = own->member_align ?: own->type.align;
	return &own->type;
}

const struct type *die_as_type(struct dwarf_reader *reader, Dwarf_Die *die)
{
	u64 key = (uintptr_t)die->addr;
	const struct type *type = map_get(&reader->types, key);

	if (type || reader->depth == DEPTH_MAX)
		return type ?: &unreadable.type;
	/* Damaged DWARF can have a type that contains itself. This entry ends the recursion. */
	map_put(&reader->types, key, (void *)&unreadable.type);
	reader->depth++;
	type = make_type(reader, die);
	reader->depth--;
	map_put(&reader->types, key, (void *)type);
	return type;
}

const struct type *die_type(struct dwarf_reader *reader, Dwarf_Die *die)
{
	Dwarf_Attribute attribute;

	if (!dwarf_attr_integrate(die, DW_AT_type, &attribute))
		return &void_type.type;
	return referred_type(reader, &attribute);
}
