/* SPDX-License-Identifier: GPL-2.0 */
/* Prints source lines as text and as JSON. Each function prints nothing if @where is NULL. */
#ifndef VIEWS_SOURCE_LINES_H
#define VIEWS_SOURCE_LINES_H

#include "base/json.h"
#include "debuginfo/lines.h"
#include "trace/source.h"

/* In both of these, @lines is NULL unless the user asked for source lines. */
static inline const struct line_info *frame_line_info(struct lines *lines,
						      const struct symbol *symbol,
						      struct kft_frame frame)
{
	return lines ? lines_find(lines, symbol, frame.address - !frame.interrupted) : NULL;
}

static inline const struct line_info *caller_line_info(struct lines *lines, struct source *source,
						       const struct kft_event *entry)
{
	return lines ? lines_find(lines, source_caller(source, entry), entry->caller - 1) : NULL;
}

/* Prints " at FILE:LINE" for the outermost function of @where, which was not inlined. */
void put_line_info(struct writer *out, const struct line_info *where);

/* Prints " at FILE:LINE" for the call itself, and " in NAME" if that lies in inlined code. */
void put_call_site(struct writer *out, const struct line_info *where);

/* Prints a line of a stack for each inlined function. */
void put_inlined_frames(struct writer *out, const struct line_info *where);

/* Adds the members "file", "line" and "inlined". */
void json_line_info(struct json *json, const struct line_info *where);

#endif /* VIEWS_SOURCE_LINES_H */
