// SPDX-License-Identifier: GPL-2.0
#include "base/memory.h"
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

char *xasprintf(const char *format, ...)
{
	va_list args;
	char *text;

	va_start(args, format);
	if (vasprintf(&text, format, args) < 0)
		text = NULL;
	va_end(args);
	return checked(text);
}

void *grow(void *array, size_t count, size_t size)
{
	/* The room doubles, so it is used up at each power of two. */
	if (count & (count - 1))
		return array;
	return xrealloc(array, count ? 2 * count : 1, size);
}
