/* SPDX-License-Identifier: GPL-2.0 */
/* Parses a marker: B|NAME and E|NAME are the ends of a range, and S|NAME|NANOSECONDS is a span. */
#ifndef TRACE_MARKER_H
#define TRACE_MARKER_H

#include "kmod/lib/portable.h"

enum marker_kind { MARKER_TEXT, MARKER_BEGIN, MARKER_END, MARKER_SPAN };

struct marker {
	enum marker_kind kind;
	const char *name;	/* not terminated; the whole text for MARKER_TEXT */
	size_t name_size;
	u64 duration_ns;	/* of a span */
};

/* Takes any bytes. A malformed range or span is plain text. */
struct marker marker_parse(const char *text, size_t size);

const char *marker_kind_name(enum marker_kind kind);

#endif /* TRACE_MARKER_H */
