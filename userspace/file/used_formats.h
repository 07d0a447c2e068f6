/* SPDX-License-Identifier: GPL-2.0 */
/* Finds what a recording needs to show its tracepoints on another machine. */
#ifndef FILE_USED_FORMATS_H
#define FILE_USED_FORMATS_H

#include "file/used_symbols.h"
#include "trace/tracepoints.h"

/* Looks up the format of a TRACEPOINT @event, and the functions and strings that it points to. */
void used_formats_add(struct tracepoints *all, struct used_symbols *symbols,
		      const struct kft_event *event);

/* Returns the tracepoint with the most hits, or NULL. */
const struct tracepoint *used_formats_noisiest(const struct tracepoints *all);

#endif /* FILE_USED_FORMATS_H */
