/* SPDX-License-Identifier: GPL-2.0 */
/* The kernel states a number's byte order only in the name of its typedef. */
#ifndef TYPES_ENDIAN_H
#define TYPES_ENDIAN_H

#include "types/type.h"

/* Whether @type is __be16, __be32 or __be64, or a typedef of one. */
static inline bool type_is_big_endian(const struct type *type)
{
	for (; type->kind == TYPE_TYPEDEF || type->kind == TYPE_CONST; type = type->target) {
		const char *name = type->name;

		if (name && name[0] == '_' && name[1] == '_' && name[2] == 'b' &&
		    (!strcmp(name, "__be16") || !strcmp(name, "__be32") || !strcmp(name, "__be64")))
			return type_plain(type)->kind == TYPE_INTEGER;
	}
	return false;
}

/* Reverses the lowest @size bytes of @number, which are 1 to 8. */
static inline u64 swap_bytes(u64 number, u64 size)
{
	return __builtin_bswap64(number) >> (64 - 8 * size);
}

#endif /* TYPES_ENDIAN_H */
