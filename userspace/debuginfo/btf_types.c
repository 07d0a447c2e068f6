// SPDX-License-Identifier: GPL-2.0
/* Converts BTF types to struct type. */
#include "base/array.h"
#include "debuginfo/btf_reader.h"

#define MAX_DEPTH	64

struct pointer {
	struct type type;
	struct btf_reader *reader;
	u32 target_id;
};

static const struct type void_type = { .kind = TYPE_VOID, .name = "void", .align = 1 };
static const struct type broken_type = { .kind = TYPE_OPAQUE, .align = 1 };

/* What a transparent union of 8 or of 4 bytes is read as. */
static const struct type any_pointer = {
	.kind = TYPE_POINTER, .size = 8, .align = 8, .target = &void_type,
};

static const struct type any_int = { TYPE_INTEGER, "unsigned int", .size = 4, .align = 4 };

static const struct type *convert(struct btf_reader *reader, u32 id, unsigned int depth);

static const struct type *load_target(const struct type *type)
{
	const struct pointer *pointer = (const struct pointer *)type;

	return convert(pointer->reader, pointer->target_id, 0);
}

static bool has_tag(const struct btf *btf, const struct btf_type *raw, const char *name)
{
	unsigned int depth;

	for (depth = 0; depth < MAX_DEPTH; depth++) {
		raw = btf__type_by_id(btf, raw->type);
		if (!raw || !btf_is_mod(raw))
			break;
		if (btf_kind(raw) == BTF_KIND_TYPE_TAG &&
		    !strcmp(name_at(btf, raw->name_off) ?: "", name))
			return true;
	}
	return false;
}

static void fill_scalar(struct type *type, enum type_kind kind, u32 size)
{
	type->kind = kind;
	type->size = size;
	type->align = size & -size ?: 1;
}

static void fill_enum(struct btf_reader *reader, struct type *type, const struct btf_type *raw)
{
	struct enumerator *values = pool_alloc(&reader->pool, btf_vlen(raw), sizeof(*values));
	const struct btf *btf = reader->table->btf;
	unsigned int i;

	fill_scalar(type, TYPE_ENUM, raw->size);
	type->is_signed = btf_kflag(raw);
	type->count = btf_vlen(raw);
	type->enumerators = values;
	for (i = 0; i < type->count; i++) {
		if (btf_kind(raw) == BTF_KIND_ENUM64) {
			const struct wide_enumerator *wide = (const void *)(raw + 1);

			values[i].name = name_at(btf, wide[i].name_off) ?: "";
			values[i].value = (u64)wide[i].high << 32 | wide[i].low;
		} else {
			s64 value = btf_enum(raw)[i].val;

			values[i].name = name_at(btf, btf_enum(raw)[i].name_off) ?: "";
			values[i].value = type->is_signed ? (u64)value : (u32)value;
		}
	}
}

/* Before BTF had a flag for it, a bit-field's width was in its integer type. */
static void read_old_bit_field(const struct btf *btf, u32 id, struct member *member)
{
	const struct btf_type *raw = btf__type_by_id(btf, id);

	if (raw && btf_is_int(raw) && btf_int_bits(raw) != raw->size * 8) {
		member->bit_size = btf_int_bits(raw);
		member->bit_offset += btf_int_offset(raw);
	}
}

/* The most alignment that @type may need. A struct that only looks packed may need a word. */
static u64 max_align(const struct type *type)
{
	type = type_plain(type);
	while (type->kind == TYPE_ARRAY)
		type = type_plain(type->target);
	return type->members && type->align < 8 ? 8 : type->align;
}

/* Whether a struct has padding up to a multiple of 16 bytes that its members do not explain. */
static bool is_overpadded(const struct type *type)
{
	u64 end = 0, align = type->align, i;

	if (type->size % 16 || type->align >= 16)
		return false;
	for (i = 0; i < type->count; i++) {
		const struct member *member = &type->members[i];
		u64 start = member->bit_offset;
		u64 after = start + (member->bit_size ?: 8 * member->type->size);

		if (member->type->overpadded ||
		    (!(start % 128) && start >= end + 8 * max_align(member->type)))
			return true;
		align = MAX(align, max_align(member->type));
		end = MAX(end, after);
	}
	return 8 * type->size >= end + 8 * align;
}

/* BTF has no attributes, so a struct counts as packed only where its layout shows it. */
static void fill_struct(struct btf_reader *reader, struct type *type, const struct btf_type *raw,
			unsigned int depth)
{
	struct member *members = pool_alloc(&reader->pool, btf_vlen(raw), sizeof(*members));
	const struct btf *btf = reader->table->btf;
	bool packed = false;
	unsigned int i;

	type->kind = btf_is_struct(raw) ? TYPE_STRUCT : TYPE_UNION;
	type->size = raw->size;
	type->count = btf_vlen(raw);
	type->members = members;
	for (i = 0; i < type->count; i++) {
		const struct btf_member *from = &btf_members(raw)[i];
		struct member *member = &members[i];

		member->name = name_at(btf, from->name_off);
		member->type = convert(reader, from->type, depth + 1);
		member->bit_offset = btf_member_bit_offset(raw, i);
		member->bit_size = btf_member_bitfield_size(raw, i);
		if (!btf_kflag(raw))
			read_old_bit_field(btf, from->type, member);
		if (!member->bit_size && member->bit_offset / 8 % member->type->align)
			packed = true;
		type->align = MAX(type->align, member->type->align);
	}
	type->overpadded = is_overpadded(type);
	if (packed || type->size % type->align)
		type->align = 1;
}

static void fill_wrapper(struct type *type, enum type_kind kind, const struct type *target)
{
	if (kind == TYPE_TYPEDEF && type_is_transparent_union(target))
		target = target->size == 8 ? &any_pointer : &any_int;
	type->kind = kind;
	type->target = target;
	type->size = target->size;
	type->align = target->align;
	type->overpadded = target->overpadded;
}

static const struct type *make(struct btf_reader *reader, const struct btf_type *raw,
			       unsigned int depth)
{
	struct pointer *made = pool_alloc(&reader->pool, 1, sizeof(*made));
	const struct btf *btf = reader->table->btf;
	struct type *type = &made->type;

	*type = broken_type;
	type->name = name_at(btf, raw->name_off);
	switch (btf_kind(raw)) {
	case BTF_KIND_INT:
		fill_scalar(type, btf_int_encoding(raw) & BTF_INT_BOOL ? TYPE_BOOL : TYPE_INTEGER,
			    raw->size);
		type->is_signed = btf_int_encoding(raw) & BTF_INT_SIGNED;
		type->is_char = type->name && !strcmp(type->name, "char");
		break;
	case BTF_KIND_FLOAT:
		fill_scalar(type, TYPE_FLOAT, raw->size);
		break;
	case BTF_KIND_ENUM:
	case BTF_KIND_ENUM64:
		if (btf_vlen(raw))
			fill_enum(reader, type, raw);
		break;
	case BTF_KIND_PTR:
		fill_scalar(type, TYPE_POINTER, sizeof(u64));
		type->is_user = has_tag(btf, raw, "user");
		type->is_percpu = has_tag(btf, raw, "percpu");
		type->load = load_target;
		made->reader = reader;
		made->target_id = raw->type;
		break;
	case BTF_KIND_ARRAY:
		fill_wrapper(type, TYPE_ARRAY, convert(reader, btf_array(raw)->type, depth + 1));
		type->count = btf_array(raw)->nelems;
		type->size *= type->count;
		break;
	case BTF_KIND_STRUCT:
	case BTF_KIND_UNION:
		fill_struct(reader, type, raw, depth);
		break;
	case BTF_KIND_TYPEDEF:
		fill_wrapper(type, TYPE_TYPEDEF, convert(reader, raw->type, depth + 1));
		break;
	case BTF_KIND_CONST:
		fill_wrapper(type, TYPE_CONST, convert(reader, raw->type, depth + 1));
		break;
	case BTF_KIND_VOLATILE:
	case BTF_KIND_RESTRICT:
	case BTF_KIND_TYPE_TAG:
		return convert(reader, raw->type, depth + 1);
	case BTF_KIND_FUNC_PROTO:
		type->kind = TYPE_FUNCTION;
		type->target = convert(reader, raw->type, depth + 1);
		break;
	}
	return type;
}

static const struct type *convert(struct btf_reader *reader, u32 id, unsigned int depth)
{
	const struct btf_type *raw = btf__type_by_id(reader->table->btf, id);
	const struct type *type = id ? map_get(&reader->types, id) : &void_type;

	if (type)
		return type;
	if (!raw || depth > MAX_DEPTH)
		return &broken_type;
	/* Damaged BTF can have a type that contains itself. This entry ends the recursion. */
	map_put(&reader->types, id, (void *)&broken_type);
	type = make(reader, raw, depth);
	map_put(&reader->types, id, (void *)type);
	return type;
}

const struct type *btf_reader_convert(struct btf_reader *reader, u32 id)
{
	return convert(reader, id, 0);
}
