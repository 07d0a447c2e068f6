/* SPDX-License-Identifier: GPL-2.0 */
/* Copies names as plain_char() would, but fast enough for those of each event's values. */
#ifndef VIEWS_PLAIN_H
#define VIEWS_PLAIN_H

#include "kmod/lib/portable.h"

/* Copies up to @most bytes of @name to @at, with no terminator, and returns their end. */
static inline char *copy_plain(char *at, const char *name, size_t most)
{
	static const bool is_plain[256] = {
		[' ' ... '!'] = true, ['#' ... '['] = true, [']' ... '~'] = true,
	};
	size_t i;

	for (i = 0; i < most; i++) {
		if (__builtin_expect(is_plain[(u8)name[i]], 1))
			at[i] = name[i];
		else if (name[i])
			at[i] = '?';
		else
			break;
	}
	return at + i;
}

#endif /* VIEWS_PLAIN_H */
