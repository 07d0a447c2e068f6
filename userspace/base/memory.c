// SPDX-License-Identifier: GPL-2.0
#include <search.h>

#include "base/array.h"
#include "base/message.h"

static void *checked(void *memory)
{
	if (!memory) {
		complain("out of memory");
		exit(EXIT_FAILURE);
	}
	return memory;
}

void *xcalloc(size_t count, size_t size)
{
	return checked(calloc(count ? count : 1, size));
}

void *xrealloc(void *old, size_t count, size_t size)
{
	return checked(reallocarray(old, count, size));
}

char *xstrdup(const char *text)
{
	return checked(strdup(text));
}

char *xvasprintf(const char *format, va_list args)
{
	char *text;

	return checked(vasprintf(&text, format, args) < 0 ? NULL : text);
}

char *xasprintf(const char *format, ...)
{
	va_list args;
	char *text;

	va_start(args, format);
	text = xvasprintf(format, args);
	va_end(args);
	return text;
}

void *xtsearch(void *item, void **tree, int (*compare)(const void *a, const void *b))
{
	return *(void **)checked(tsearch(item, tree, compare));
}

void *pool_add(struct pool *pool, void *memory)
{
	array_add(pool->blocks, pool->count, memory);
	return memory;
}

void pool_free(struct pool *pool)
{
	array_free(pool->blocks, pool->count, free);
}

void free_list(void *first)
{
	for (void *next; first; first = next) {
		memcpy(&next, first, sizeof(next));
		free(first);
	}
}

int match_string(const char *const *names, size_t count, const char *text)
{
	while (count-- && strcmp(names[count], text))
		;
	return (int)count;
}

void *grow(void *array, size_t count, size_t size)
{
	/* The array doubles each time, so it is full exactly when @count is 0 or a power of two. */
	if (count & (count - 1))
		return array;
	return xrealloc(array, count ? 2 * count : 1, size);
}
