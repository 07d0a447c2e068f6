/* SPDX-License-Identifier: GPL-2.0 */
/* Reads a typed value from the parts of it that an event holds, and names errno values. */
#ifndef TRACE_VALUE_H
#define TRACE_VALUE_H

#include "kmod/lib/decode.h"
#include "types/type.h"

#define VALUE_SPANS_MAX		64
#define ERRNO_MAX		4095

enum value_state {
	VALUE_KNOWN,
	VALUE_UNKNOWN,		/* not recorded */
	VALUE_FAULT,
	VALUE_IO,		/* in a device's memory, and so not read */
};

struct span {
	const u8 *data;		/* NULL if it was not read */
	u32 offset, size;
	bool io;		/* the reason is VALUE_IO, not VALUE_FAULT */
};

/* A value of a C type. Its spans point into an event, and may leave parts of it unknown. */
struct value {
	const struct type *type;
	unsigned int nr_spans;
	struct span spans[VALUE_SPANS_MAX];
};

enum value_state value_bytes(const struct value *value, u64 offset, void *to, size_t size);

/* Reads 1 to 64 bits, and extends them to a u64 by sign or by zero. */
enum value_state value_bits(const struct value *value, u64 bit_offset, unsigned int width,
			    bool is_signed, u64 *number);

/* Returns VALUE_KNOWN if any of these bytes is known, and otherwise the reason why none is. */
enum value_state value_any(const struct value *value, u64 offset, u64 size);

/* Reads an integer, bool, enum or pointer. Returns false for another type, or if it is unknown. */
bool value_number(const struct value *value, u64 *number);

/* Whether @type is a struct that is defined, and takes no room. */
static inline bool type_is_empty(const struct type *type)
{
	type = type_plain(type);
	return type->kind == TYPE_STRUCT && !type->size && !type->count;
}

/* Returns the name of @number in the enum @type, or NULL. */
const char *value_enumerator(const struct type *type, u64 number);

/* Returns the errno if @value is a negative errno in an int, a long or a pointer, and else 0. */
int value_errno(const struct value *value);

/* Returns the name of an errno, such as "EINVAL" for 22, or NULL if it has none. */
const char *errno_name(int number);

#endif /* TRACE_VALUE_H */
