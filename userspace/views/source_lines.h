/* SPDX-License-Identifier: GPL-2.0 */
/* Source lines in text and JSON. Each function does nothing for a @place of NULL. */
#ifndef VIEWS_SOURCE_LINES_H
#define VIEWS_SOURCE_LINES_H

#include "base/writer.h"
#include "debuginfo/lines.h"
#include "trace/source.h"

/* @lines is NULL when none are wanted. */
static inline const struct place *frame_place(struct lines *lines, const struct symbol *symbol,
					      struct kft_frame frame)
{
	return lines ? lines_find(lines, symbol, frame.address - !frame.interrupted) : NULL;
}

static inline const struct place *caller_place(struct lines *lines, struct source *source,
					       const struct kft_event *entry)
{
	if (!lines)
		return NULL;
	return lines_find(lines, symbols_find_caller(source->symbols, entry->caller, entry->ns),
			  entry->caller - 1);
}

/* " at FILE:LINE", in the function that was not inlined. */
char *put_place_text(char *at, const struct place *place);

/* " at FILE:LINE" of the call itself, and " in NAME" if that was inlined. */
char *put_call_site_text(char *at, const struct place *place);

/* A line of a stack for each inlined function. */
void write_inlined_text(struct writer *out, const struct place *place);

/* The members "file", "line" and "inlined", the first after @before. */
void write_place_json(struct writer *out, const char *before, const struct place *place);

#endif /* VIEWS_SOURCE_LINES_H */
