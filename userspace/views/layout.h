/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Lays text out for a person to read. It stands between a view and the output, so it sees the lines
 * in their final order, whatever was selected:
 *
 *	view -> lines with marks.h -> loops.c -> fold_lines.c -> fit.c -> output
 */
#ifndef VIEWS_LAYOUT_H
#define VIEWS_LAYOUT_H

#include "views/views.h"

/* Returns the writer for a view with @options. That is @out unless @loops or @width is set. */
struct writer *layout_open(struct view_options *options, struct writer *out);

/* Prints what is held back, and then says what was left out. @in came from layout_open(). */
void layout_close(struct view_options *options, struct writer *in);

#endif /* VIEWS_LAYOUT_H */
