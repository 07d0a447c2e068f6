/* SPDX-License-Identifier: GPL-2.0 */
/* The types that an expression has without any debug info, and those that operators derive. */
#ifndef EXPR_BASIC_TYPES_H
#define EXPR_BASIC_TYPES_H

#include "types/type.h"

extern const struct type int_type, long_type, byte_type, char_type, void_pointer_type;

/* A type of C or a kernel integer such as u32 or __be16, by name; or NULL. */
const struct type *basic_type(const char *name);

const struct type *integer_type(u64 size, bool is_signed);

/* The results last as long as @target. */
const struct type *type_pointer_to(const struct type *target);
const struct type *type_array_of(const struct type *target, u64 count);

/* What @number becomes when it is converted to the scalar @type, extended to 64 bits. */
u64 number_as(const struct type *type, u64 number);

#endif /* EXPR_BASIC_TYPES_H */
