/* SPDX-License-Identifier: GPL-2.0 */
/* Allocation that ends the program when it fails. */
#ifndef BASE_MEMORY_H
#define BASE_MEMORY_H

#include <stdlib.h>

#include "kmod/lib/portable.h"

void *xcalloc(size_t count, size_t size);
void *xrealloc(void *old, size_t count, size_t size);
char *xstrdup(const char *text);
__printf(1, 2) char *xasprintf(const char *format, ...);

/* Makes room for one more item in an array of @count that only this function has sized. */
void *grow(void *array, size_t count, size_t size);

#endif /* BASE_MEMORY_H */
