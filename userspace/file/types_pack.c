// SPDX-License-Identifier: GPL-2.0
/* Writes signatures and their types into a CHUNK_TYPES. */
#include "file/types.h"
#include "trace/value.h"

static void add_number(struct bytes *out, u64 number)
{
	bytes_add(out, &number, sizeof(number));
}

static void add_text(struct bytes *out, const char *text)
{
	text = text ?: "";
	bytes_add(out, text, strlen(text) + 1);
}

/* An entry is built in a buffer of its own, since the types that it needs must come before it. */
static void add_entry(struct types_packer *packer, enum types_entry kind, struct bytes *entry)
{
	add_number(&packer->contents, kind);
	add_number(&packer->contents, entry->size);
	bytes_add(&packer->contents, entry->data, entry->size);
	bytes_free(entry);
}

static bool has_target(enum type_kind kind)
{
	return kind == TYPE_POINTER || kind == TYPE_ARRAY || kind == TYPE_TYPEDEF ||
	       kind == TYPE_CONST;
}

static enum type_kind stored_kind(const struct type *type, bool pointed_to, unsigned int depth)
{
	if (depth >= TYPES_DEPTH_MAX / 4)
		return TYPE_OPAQUE;
	if (type_is_empty(type))
		return type->kind;
	if (pointed_to && (type->kind == TYPE_STRUCT || type->kind == TYPE_UNION ||
			   type->kind == TYPE_ENUM || type->kind == TYPE_TYPEDEF))
		return TYPE_OPAQUE;
	return type->kind;
}

/* Stores @type unless it is stored already. Returns its number in this chunk, or 0 for NULL. */
static size_t add_type(struct types_packer *packer, const struct type *type, bool pointed_to,
		       unsigned int depth)
{
	struct map *numbers = pointed_to ? &packer->named : &packer->whole;
	size_t number = (size_t)map_get(numbers, (size_t)type), target = 0;
	struct bytes entry = { 0 };
	enum type_kind kind;
	u64 i;

	if (number || !type)
		return number;
	kind = stored_kind(type, pointed_to, depth);
	if (has_target(kind))
		target = add_type(packer, type_target(type), pointed_to || kind == TYPE_POINTER,
				  depth + 1);
	add_number(&entry, kind);
	add_text(&entry, type->name);
	add_number(&entry, type->size);
	add_number(&entry, type->is_signed * TYPES_SIGNED | type->is_char * TYPES_CHAR |
			   type->is_user * TYPES_USER);
	add_number(&entry, target);
	add_number(&entry, kind == TYPE_OPAQUE ? 0 : type->count);
	for (i = 0; kind == TYPE_ENUM && i < type->count; i++) {
		add_text(&entry, type->enumerators[i].name);
		add_number(&entry, type->enumerators[i].value);
	}
	for (i = 0; (kind == TYPE_STRUCT || kind == TYPE_UNION) && i < type->count; i++) {
		const struct member *member = &type->members[i];

		add_text(&entry, member->name);
		add_number(&entry, add_type(packer, member->type, false, depth + 1));
		add_number(&entry, member->bit_offset);
		add_number(&entry, member->bit_size);
	}
	add_entry(packer, TYPES_TYPE, &entry);
	packer->count++;
	map_put(numbers, (size_t)type, (void *)packer->count);
	return packer->count;
}

static void add_slot(struct types_packer *packer, struct bytes *entry, const struct slot *slot)
{
	unsigned int i;

	add_text(entry, slot->name);
	add_number(entry, add_type(packer, slot->type, false, 0));
	add_text(entry, slot->string);
	add_number(entry, slot->nr_pieces);
	for (i = 0; i < slot->nr_pieces; i++) {
		const struct piece *piece = &slot->pieces[i];

		add_number(entry, piece->source);
		add_number(entry, piece->number);
		add_text(entry, piece->source == PIECE_FETCHED ? piece->name : NULL);
		add_number(entry, piece->offset);
		add_number(entry, piece->size);
	}
}

void types_add_signature(struct types_packer *packer, const struct symbol *symbol,
			 const struct signature *signature)
{
	struct bytes entry = { 0 };
	unsigned int i;

	add_number(&entry, symbol->image->id);
	add_number(&entry, symbol->address);
	add_number(&entry, signature->variadic);
	add_number(&entry, signature->nr_registers);
	add_slot(packer, &entry, &signature->result);
	add_number(&entry, signature->nr_parameters);
	for (i = 0; i < signature->nr_parameters; i++)
		add_slot(packer, &entry, &signature->parameters[i]);
	add_entry(packer, TYPES_SIGNATURE, &entry);
}

void types_add_expression(struct types_packer *packer, const struct symbol *symbol,
			  const char *text, const struct type *type)
{
	struct bytes entry = { 0 };

	add_number(&entry, symbol->image->id);
	add_number(&entry, symbol->address);
	add_text(&entry, text);
	add_number(&entry, add_type(packer, type, false, 0));
	add_entry(packer, TYPES_EXPRESSION, &entry);
}

void types_restart(struct types_packer *packer)
{
	bytes_free(&packer->contents);
	map_clear(&packer->whole, NULL);
	map_clear(&packer->named, NULL);
	packer->count = 0;
}
