/* SPDX-License-Identifier: GPL-2.0 */
/* Memory allocation. These functions end the program if there is no memory. */
#ifndef BASE_MEMORY_H
#define BASE_MEMORY_H

#include <stdlib.h>

#include "kmod/lib/portable.h"

/*
 * These work as in the kernel's cleanup.h. A pointer marked __free(free) is freed when it goes out
 * of scope, and __cleanup(FUNCTION) then passes a variable's address to FUNCTION. Such a variable
 * must be initialised where it is declared.
 */
#define __cleanup(function)	__attribute__((cleanup(function)))
#define __free(function)	__cleanup(function##_pointee)

static inline void free_pointee(void *pointer)
{
	free(*(void **)pointer);
}

void *xcalloc(size_t count, size_t size);
void *xrealloc(void *old, size_t count, size_t size);
char *xstrdup(const char *text);
__printf(1, 0) char *xvasprintf(const char *format, va_list args);
__printf(1, 2) char *xasprintf(const char *format, ...);

/* Like tsearch(): returns the item of @tree that equals @item, and adds @item if there is none. */
void *xtsearch(void *item, void **tree, int (*compare)(const void *a, const void *b));

/* Allocations that are freed together. It starts zeroed. */
struct pool {
	void **blocks;
	size_t count;
};

/* Gives @memory to @pool, and returns it. */
void *pool_add(struct pool *pool, void *memory);
void pool_free(struct pool *pool);

#define pool_alloc(pool, count, size)	pool_add(pool, xcalloc(count, size))

/* Frees a linked list whose nodes have the pointer to the next one as their first member. */
void free_list(void *first);

#endif /* BASE_MEMORY_H */
