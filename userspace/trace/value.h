/* SPDX-License-Identifier: GPL-2.0 */
/* A typed value, as the parts of it that an event holds. */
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

/* It points into its event. */
struct value {
	const struct type *type;
	unsigned int nr_spans;
	struct span spans[VALUE_SPANS_MAX];
};

enum value_state value_bytes(const struct value *value, u64 offset, void *to, size_t size);

/* Reads 1 to 64 bits, and widens them. */
enum value_state value_bits(const struct value *value, u64 bit_offset, unsigned int width,
			    bool is_signed, u64 *number);

/* VALUE_KNOWN if any one of these bytes is. */
enum value_state value_any(const struct value *value, u64 offset, u64 size);

/* Returns false unless all of it is one known integer, bool, enum or pointer. */
bool value_number(const struct value *value, u64 *number);

/* The name of @number in an enum, or NULL. */
const char *value_enumerator(const struct type *type, u64 number);

/* If it is a negative errno in an int, a long or a pointer, that errno; otherwise 0. */
int value_errno(const struct value *value);

/* Such as "EINVAL" for 22; NULL if it has no name. */
const char *errno_name(int number);

#endif /* TRACE_VALUE_H */
