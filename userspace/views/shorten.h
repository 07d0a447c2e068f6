/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Shortens a line by the spans of marks.h. Arguments and durations go first, then the end of a long
 * result, and then the start of a name. A line that was cut has "...". All other text is kept.
 */
#ifndef VIEWS_SHORTEN_H
#define VIEWS_SHORTEN_H

#include "base/bytes.h"

struct shortened {
	const char *at, *end;
	int width;		/* it is no wider than this */
	bool is_cut;
};

/* Returns the line, in @buffer, as near to @room columns as it can be brought. */
struct shortened shorten_line(struct bytes *buffer, const char *at, const char *end, int room);

#endif /* VIEWS_SHORTEN_H */
