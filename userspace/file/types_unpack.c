// SPDX-License-Identifier: GPL-2.0
/*
 * Reads a CHUNK_TYPES, which may be damaged or hostile, and serves its types as struct signatures.
 */
#include "base/array.h"
#include "file/types.h"

/* The signature of a function, or the type of one expression in it. */
struct entry {
	const struct entry *next;	/* an earlier one for this address */
	u64 image;
	const char *expression;		/* NULL for a signature */
	const void *what;
};

struct stored {
	struct signatures signatures;	/* first, so that a callback can cast to this struct */
	struct map entries;		/* by address */
	struct pool pool;
};

struct deep_type {
	struct type type;		/* first, so that the two can be cast to each other */
	unsigned int depth;
};

/* A position in a chunk. After the first error @bad is set, and every read gives zero. */
struct cursor {
	struct stored *stored;
	const u8 *at, *end;
	bool bad;
	struct deep_type **types;
	size_t nr_types;
	unsigned int depth;		/* of the deepest type that this entry refers to */
};

#define allocate(in, count, size)	pool_alloc(&(in)->stored->pool, count, size)

/* Takes a number, which must not be greater than @most. */
static u64 take_number(struct cursor *in, u64 most)
{
	u64 number;

	in->bad |= (size_t)(in->end - in->at) < sizeof(number);
	if (in->bad)
		return 0;
	memcpy(&number, in->at, sizeof(number));
	in->at += sizeof(number);
	in->bad = number > most;
	return in->bad ? 0 : number;
}

/* Takes the length of a list. Each item has a number, so a length cannot exceed the bytes left. */
static u64 take_count(struct cursor *in)
{
	return take_number(in, (u64)(in->end - in->at) / sizeof(u64));
}

static const char *take_text(struct cursor *in)
{
	const u8 *end = in->bad ? NULL : memchr(in->at, 0, (size_t)(in->end - in->at));
	const char *text = (const char *)in->at;

	in->bad = !end;
	if (in->bad)
		return NULL;
	in->at = end + 1;
	return *text ? text : NULL;
}

/* Takes the number of a type. It must be an earlier one, so types cannot form a cycle. */
static const struct type *take_reference(struct cursor *in, bool needed)
{
	u64 number = take_number(in, in->nr_types);
	const struct deep_type *found = number ? in->types[number - 1] : NULL;

	in->bad |= needed && !found;
	if (!found)
		return NULL;
	in->depth = MAX(in->depth, found->depth);
	return &found->type;
}

static void take_enumerators(struct cursor *in, struct type *type)
{
	struct enumerator *enumerators;
	u64 i;

	type->count = take_count(in);
	enumerators = allocate(in, type->count, sizeof(*enumerators));
	for (i = 0; i < type->count; i++) {
		enumerators[i].name = take_text(in) ?: "";
		enumerators[i].value = take_number(in, ~0ULL);
	}
	type->enumerators = enumerators;
}

static void take_members(struct cursor *in, struct type *type)
{
	struct member *members;
	u64 i;

	type->count = take_count(in);
	members = allocate(in, type->count, sizeof(*members));
	for (i = 0; i < type->count; i++) {
		members[i].name = take_text(in);
		members[i].type = take_reference(in, true);
		members[i].bit_offset = take_number(in, ~0ULL);
		members[i].bit_size = (u32)take_number(in, ~0U);
	}
	type->members = members;
}

static void take_type(struct cursor *in)
{
	struct deep_type *made = allocate(in, 1, sizeof(*made));
	struct type *type = &made->type;
	u64 flags;

	in->depth = 0;
	type->kind = take_number(in, TYPE_OPAQUE);
	type->name = take_text(in);
	type->size = take_number(in, ~0ULL);
	flags = take_number(in, ~0ULL);
	type->is_signed = flags & TYPES_SIGNED;
	type->is_char = flags & TYPES_CHAR;
	type->is_user = flags & TYPES_USER;
	type->target = take_reference(in, type->kind == TYPE_ARRAY || type->kind == TYPE_CONST ||
					  type->kind == TYPE_TYPEDEF);
	if (type->kind == TYPE_ENUM)
		take_enumerators(in, type);
	else if (type->kind == TYPE_STRUCT || type->kind == TYPE_UNION)
		take_members(in, type);
	else
		type->count = take_number(in, ~0ULL);
	made->depth = in->depth + 1;
	in->bad |= made->depth > TYPES_DEPTH_MAX;
	array_add(in->types, in->nr_types, made);
}

static void take_slot(struct cursor *in, struct slot *slot)
{
	struct piece *pieces;
	unsigned int i;

	slot->name = take_text(in);
	slot->type = take_reference(in, false);
	slot->string = take_text(in);
	slot->nr_pieces = (unsigned int)take_count(in);
	pieces = allocate(in, slot->nr_pieces, sizeof(*pieces));
	for (i = 0; i < slot->nr_pieces; i++) {
		pieces[i].source = take_number(in, PIECE_CONSTANT);
		pieces[i].number = take_number(in, ~0ULL);
		pieces[i].name = take_text(in);
		pieces[i].offset = (u32)take_number(in, ~0U);
		pieces[i].size = (u32)take_number(in, ~0U);
	}
	slot->pieces = pieces;
}

static const struct signature *take_signature(struct cursor *in)
{
	struct signature *signature = allocate(in, 1, sizeof(*signature));
	struct slot *parameters;
	unsigned int i;

	signature->variadic = take_number(in, 1);
	signature->nr_registers = (unsigned int)take_number(in, ~0U);
	take_slot(in, &signature->result);
	signature->nr_parameters = (unsigned int)take_count(in);
	parameters = allocate(in, signature->nr_parameters, sizeof(*parameters));
	for (i = 0; i < signature->nr_parameters && !in->bad; i++)
		take_slot(in, &parameters[i]);
	signature->parameters = parameters;
	return signature;
}

static void take_entry(struct cursor *in, bool is_expression)
{
	struct entry *entry = allocate(in, 1, sizeof(*entry));
	u64 address;

	entry->image = take_number(in, ~0ULL);
	address = take_number(in, ~0ULL);
	if (is_expression) {
		entry->expression = take_text(in) ?: "";
		entry->what = take_reference(in, true);
	} else {
		entry->what = take_signature(in);
	}
	if (in->bad)
		return;
	entry->next = map_get(&in->stored->entries, address);
	map_put(&in->stored->entries, address, entry);
}

bool types_load(struct signatures *signatures, struct bytes *contents)
{
	struct cursor in = { .stored = (struct stored *)signatures };
	const u8 *end = contents->data + contents->size;

	in.at = pool_add(&in.stored->pool, contents->data);
	*contents = (struct bytes){ 0 };
	for (; in.at < end && !in.bad; in.at = in.end) {
		u64 kind, size;

		in.end = end;
		kind = take_number(&in, ~0ULL);
		size = take_number(&in, ~0ULL);
		in.bad |= size > (u64)(end - in.at);
		if (in.bad)
			break;
		in.end = in.at + size;
		if (kind == TYPES_TYPE)
			take_type(&in);
		else if (kind == TYPES_SIGNATURE || kind == TYPES_EXPRESSION)
			take_entry(&in, kind == TYPES_EXPRESSION);
	}
	free(in.types);
	return !in.bad;
}

static const void *find(struct signatures *self, const struct symbol *symbol, const char *text)
{
	const struct entry *entry = map_get(&((struct stored *)self)->entries, symbol->address);

	for (; entry; entry = entry->next) {
		if (entry->image == symbol->image->id && !text == !entry->expression &&
		    (!text || !strcmp(text, entry->expression)))
			return entry->what;
	}
	return NULL;
}

static const struct signature *function(struct signatures *self, const struct symbol *symbol)
{
	return find(self, symbol, NULL);
}

static const struct type *expression(struct signatures *self, const struct symbol *symbol,
				     const char *text)
{
	return find(self, symbol, text);
}

static void release(struct signatures *self)
{
	struct stored *stored = (struct stored *)self;

	pool_free(&stored->pool);
	map_clear(&stored->entries, NULL);
	free(stored);
}

struct signatures *types_new(void)
{
	struct stored *stored = xcalloc(1, sizeof(*stored));

	stored->signatures = (struct signatures){ function, expression, release };
	return &stored->signatures;
}
