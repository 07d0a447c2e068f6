/* SPDX-License-Identifier: GPL-2.0 */
/* The views of the calls that had not returned at the end of a trace. */
#ifndef VIEWS_OPEN_CALLS_H
#define VIEWS_OPEN_CALLS_H

#include "views/views.h"

/* Prints a line of text or of JSON for each, oldest first. */
void view_open(struct source *source, struct view_options *options, bool json, struct writer *out);

/* Prints them task by task, innermost first. Returns how many there are. */
size_t view_open_backtraces(struct source *source, struct view_options *options,
			    struct writer *out);

#endif /* VIEWS_OPEN_CALLS_H */
