// SPDX-License-Identifier: GPL-2.0
#include "base/number.h"
#include "trace/marker.h"

/* Splits the duration off a span. It follows the last '|', so the name may contain others. */
static bool take_duration(struct marker *span)
{
	const char *bar = memrchr(span->name, '|', span->name_size);
	char digits[sizeof("18446744073709551615")] = "";
	size_t size;

	if (!bar || bar == span->name)
		return false;
	size = (size_t)(span->name + span->name_size - bar) - 1;
	if (size >= sizeof(digits))
		return false;
	memcpy(digits, bar + 1, size);
	span->name_size -= size + 1;
	return strlen(digits) == size && parse_number(digits, 10, &span->duration_ns);
}

struct marker marker_parse(const char *text, size_t size)
{
	struct marker plain = { .name = text, .name_size = size }, marker;

	if (size < 3 || text[1] != '|')
		return plain;
	marker = (struct marker){ .name = text + 2, .name_size = size - 2 };
	if (*text == 'B')
		marker.kind = MARKER_BEGIN;
	else if (*text == 'E')
		marker.kind = MARKER_END;
	else if (*text == 'S' && take_duration(&marker))
		marker.kind = MARKER_SPAN;
	else
		return plain;
	return marker;
}

const char *marker_kind_name(enum marker_kind kind)
{
	static const char *const names[] = {
		[MARKER_TEXT] = "text", [MARKER_BEGIN] = "begin", [MARKER_END] = "end",
		[MARKER_SPAN] = "span",
	};

	return names[kind];
}
