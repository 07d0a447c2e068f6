/* SPDX-License-Identifier: GPL-2.0 */
/* Arrays that grow. Each is a pointer and a count, which start as NULL and 0. */
#ifndef BASE_ARRAY_H
#define BASE_ARRAY_H

#include <sys/param.h>

#include "base/memory.h"

/* Makes room for one more item in an array of @count. No other function may have sized it. */
void *grow(void *array, size_t count, size_t size);

/* Appends the last argument to @array, and adds one to @count. */
#define array_add(array, count, ...) do {				\
	typeof(*(array)) new_item = (__VA_ARGS__);			\
	(array) = grow(array, count, sizeof(new_item));			\
	(array)[(count)++] = new_item;					\
} while (0)

/* Passes each item of @array to @release, and frees the array. */
#define array_free(array, count, release) do {				\
	for (size_t nth_item = 0; nth_item < (count); nth_item++)	\
		release((array)[nth_item]);				\
	free(array);							\
} while (0)

/* These are qsort() and bsearch(), except that an empty array may be NULL. */
#define array_sort(array, count, compare) \
	((count) ? qsort(array, count, sizeof(*(array)), compare) : (void)0)
#define array_find(key, array, count, compare) \
	((count) ? bsearch(key, array, count, sizeof(*(array)), compare) : NULL)

/* A binary search. Sets @at to the first index at which @is_before is false, or to @count. */
#define array_bisect(at, count, is_before) do {				\
	size_t low = 0, high = (count);					\
	while ((at) = low + (high - low) / 2, low < high) {		\
		if (is_before)						\
			low = (at) + 1;					\
		else							\
			high = (at);					\
	}								\
} while (0)

/* A list of strings. Unless its owner says otherwise, they are borrowed. */
struct strings {
	const char **all;
	size_t count;
};

/* Returns the index of @text among the @count @names, or -1. */
int match_string(const char *const *names, size_t count, const char *text);

static inline int ascending(u64 a, u64 b)
{
	return (a > b) - (a < b);
}

static inline int descending(u64 a, u64 b)
{
	return ascending(b, a);
}

/* Compares two items of an array of strings. */
static inline int by_text(const void *a, const void *b)
{
	return strcmp(*(char *const *)a, *(char *const *)b);
}

#endif /* BASE_ARRAY_H */
