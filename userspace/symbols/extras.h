/* SPDX-License-Identifier: GPL-2.0 */
/* Reads the extras in the text of a filter: the lines such as "+sched" or "+counter cycles". */
#ifndef SYMBOLS_EXTRAS_H
#define SYMBOLS_EXTRAS_H

#include "kmod/lib/portable.h"

static inline bool is_extra(const char *line)
{
	return line[line[0] == '!'] == '+';
}

/*
 * Returns what follows "+KIND " on the next such line of *@text, for the caller to free, and moves
 * *@text past that line. Returns NULL if there is none. *@text may be NULL.
 */
char *extras_next(const char **text, const char *kind);

bool extras_have(const char *text, const char *kind);

/* Returns a copy of @text without its extras. */
char *extras_strip(const char *text);

#endif /* SYMBOLS_EXTRAS_H */
