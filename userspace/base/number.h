/* SPDX-License-Identifier: GPL-2.0 */
/* Differences of unsigned numbers, and strict parsers that accept only a wholly valid text. */
#ifndef BASE_NUMBER_H
#define BASE_NUMBER_H

#include "kmod/lib/portable.h"

/* Returns @a - @b, or 0 if that would be negative. */
static inline u64 sub_or_zero(u64 a, u64 b)
{
	return a > b ? a - b : 0;
}

static inline u64 abs_diff(u64 a, u64 b)
{
	return a > b ? a - b : b - a;
}

/* Takes digits of @base, 10 or 16, and nothing else: no sign, blank or prefix. */
bool parse_number(const char *text, unsigned int base, u64 *value);

/* Takes a number with a unit, such as 50us or 1.5s, or a bare 0. */
bool parse_duration(const char *text, u64 *ns);

#endif /* BASE_NUMBER_H */
