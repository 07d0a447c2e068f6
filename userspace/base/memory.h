/* SPDX-License-Identifier: GPL-2.0 */
/* Allocation that ends the program when it fails. */
#ifndef BASE_MEMORY_H
#define BASE_MEMORY_H

#include <stdlib.h>

#include "kmod/lib/portable.h"

void *xcalloc(size_t count, size_t size);
void *xrealloc(void *old, size_t count, size_t size);
char *xstrdup(const char *text);
__printf(1, 0) char *xvasprintf(const char *format, va_list args);
__printf(1, 2) char *xasprintf(const char *format, ...);

/* Like tsearch(): returns the item of @tree that equals @item, and adds @item if there is none. */
void *xtsearch(void *item, void **tree, int (*compare)(const void *a, const void *b));

/* Frees a linked list whose nodes have the pointer to the next one as their first member. */
void free_list(void *first);

#endif /* BASE_MEMORY_H */
