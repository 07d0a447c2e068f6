/* SPDX-License-Identifier: GPL-2.0 */
/* Types written out by hand, for tests. */
#ifndef TESTS_TYPES_H
#define TESTS_TYPES_H

#include "types/type.h"

#define NR_MEMBERS(...)	(sizeof((struct member[]){ __VA_ARGS__ }) / sizeof(struct member))

#define INTEGER(text, bytes, sign) \
	{ TYPE_INTEGER, text, .size = bytes, .align = bytes, .is_signed = sign }
#define POINTER(to)		{ TYPE_POINTER, .size = 8, .align = 8, .target = to }
#define ARRAY(of, n, bytes)	{ TYPE_ARRAY, .size = bytes, .align = 1, .count = n, .target = of }
#define STRUCT(text, bytes, alignment, ...) {				\
	TYPE_STRUCT, text, .size = bytes, .align = alignment,		\
	.count = NR_MEMBERS(__VA_ARGS__),			\
	.members = (const struct member[]){ __VA_ARGS__ },		\
}

#endif /* TESTS_TYPES_H */
