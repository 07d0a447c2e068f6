/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Control characters that tell the parts of a line apart on its way to layout.c, which takes them
 * out again. No recorded text can hold one, since all of that is escaped.
 */
#ifndef VIEWS_MARKS_H
#define VIEWS_MARKS_H

#include "kmod/lib/portable.h"

enum line_mark {
	MARK_HEAD = 0x10,	/* a struct line_head follows, in place of a tree's columns */
	MARK_NOTES,		/* the comments on an entry begin */
	MARK_CALL_END,		/* follows the line of a call, and those of its stack */
	MARK_VARIES,		/* a range of values follows */

	/* Each of these begins a span, which MARK_END ends. Spans do not nest. */
	MARK_NAME,		/* of a function */
	MARK_ARGS,		/* with their parentheses */
	MARK_RESULT,
	MARK_NUMBERS,		/* other values, which are never shortened */
	MARK_TIMES,		/* a range of durations */
	MARK_END,
};

static inline bool is_mark(char c)
{
	return c >= MARK_HEAD && c <= MARK_END;
}

/* Returns the first @mark from @at on, or @end if there is none. */
static inline const char *find_mark(const char *at, const char *end, char mark)
{
	return memchr(at, mark, (size_t)(end - at)) ?: end;
}

#endif /* VIEWS_MARKS_H */
