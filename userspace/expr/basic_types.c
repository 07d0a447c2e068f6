// SPDX-License-Identifier: GPL-2.0
#include <stdint.h>

#include "base/map.h"
#include "base/memory.h"
#include "expr/basic_types.h"

#define INTEGER(text, bytes, sign) \
	{ TYPE_INTEGER, text, .size = bytes, .align = bytes, .is_signed = sign }
#define ORDERED(text, bytes, index) \
	{ TYPE_TYPEDEF, text, .size = bytes, .align = bytes, .target = &sized[index] }

static const struct type void_type = { TYPE_VOID, .name = "void" };

const struct type int_type = INTEGER("int", 4, true), long_type = INTEGER("long", 8, true);
const struct type byte_type = INTEGER("u8", 1, false);
const struct type char_type = { TYPE_INTEGER, "char", .size = 1, .align = 1, .is_char = true };
const struct type void_pointer_type = { TYPE_POINTER, .size = 8, .align = 8, .target = &void_type };

static const struct type sized[] = {
	INTEGER("u8", 1, false), INTEGER("u16", 2, false), INTEGER("u32", 4, false),
	INTEGER("u64", 8, false), INTEGER("s8", 1, true), INTEGER("s16", 2, true),
	INTEGER("s32", 4, true), INTEGER("s64", 8, true),
};

static const struct type others[] = {
	INTEGER("signed char", 1, true), INTEGER("unsigned char", 1, false),
	INTEGER("short", 2, true), INTEGER("unsigned short", 2, false),
	INTEGER("int", 4, true), INTEGER("unsigned int", 4, false), INTEGER("unsigned", 4, false),
	INTEGER("long", 8, true), INTEGER("unsigned long", 8, false),
	INTEGER("long long", 8, true), INTEGER("unsigned long long", 8, false),
	ORDERED("__be16", 2, 1), ORDERED("__be32", 4, 2), ORDERED("__be64", 8, 3),
	ORDERED("__le16", 2, 1), ORDERED("__le32", 4, 2), ORDERED("__le64", 8, 3),
};

static const struct type *named(const struct type *types, size_t count, const char *name)
{
	for (; count--; types++) {
		if (!strcmp(name, types->name))
			return types;
	}
	return NULL;
}

const struct type *basic_type(const char *name)
{
	return named(&void_type, 1, name) ?: named(&char_type, 1, name) ?:
	       named(sized, ARRAY_SIZE(sized), name) ?: named(others, ARRAY_SIZE(others), name);
}

const struct type *integer_type(u64 size, bool is_signed)
{
	return &sized[__builtin_ctzll(size) + (is_signed ? ARRAY_SIZE(sized) / 2 : 0)];
}

/* The types that have been made from one target. They are kept until the program ends. */
struct derived {
	struct derived *next;
	struct type type;
};

static const struct type *derive(const struct type *wanted)
{
	static struct map made;
	struct derived *first = map_get(&made, (uintptr_t)wanted->target), *derived;

	/* The size is compared because a freed type's address may have gone to another. */
	for (derived = first; derived; derived = derived->next) {
		if (derived->type.kind == wanted->kind && derived->type.count == wanted->count &&
		    derived->type.size == wanted->size)
			return &derived->type;
	}
	derived = xcalloc(1, sizeof(*derived));
	*derived = (struct derived){ first, *wanted };
	map_put(&made, (uintptr_t)wanted->target, derived);
	return &derived->type;
}

const struct type *type_pointer_to(const struct type *target)
{
	return derive(&(struct type){ TYPE_POINTER, .size = 8, .align = 8, .target = target });
}

const struct type *type_array_of(const struct type *target, u64 count)
{
	return derive(&(struct type){ TYPE_ARRAY, .size = count * target->size,
				      .align = target->align, .count = count, .target = target });
}

u64 number_as(const struct type *type, u64 number)
{
	u64 spare = 64 - 8 * type->size;

	number <<= spare;
	return type_plain(type)->is_signed ? (u64)((s64)number >> spare) : number >> spare;
}
