/* SPDX-License-Identifier: GPL-2.0 */
/* Comparisons, for sorting and searching. */
#ifndef BASE_ORDER_H
#define BASE_ORDER_H

#include "kmod/lib/portable.h"

static inline int ascending(u64 a, u64 b)
{
	return (a > b) - (a < b);
}

static inline int descending(u64 a, u64 b)
{
	return ascending(b, a);
}

/* For an array of pointers to strings. */
static inline int by_text(const void *a, const void *b)
{
	return strcmp(*(char *const *)a, *(char *const *)b);
}

#endif /* BASE_ORDER_H */
