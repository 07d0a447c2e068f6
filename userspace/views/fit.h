/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Prints lines that have marks, so that none is wider than the terminal. What shorten.c cannot cut
 * continues on the next line.
 */
#ifndef VIEWS_FIT_H
#define VIEWS_FIT_H

#include "views/tree_lines.h"

struct fit {
	struct writer *out;
	struct view_options options;	/* those of the view, but without marks */
	struct tree_lines columns;	/* prints the columns of a tree */
	struct line_owner task;		/* the last that was named, if there is no column for it */
	bool has_task;
	struct bytes line;		/* a line that has been shortened */
	u64 shortened;			/* lines */
};

void fit_init(struct fit *fit, const struct view_options *options, struct writer *out);

/* Prints the lines from @at to @end. The first gets the columns of @head, unless that is plain. */
void fit_put(struct fit *fit, const struct line_head *head, const char *at, const char *end);

/* Prints a line that begins with "#". */
__printf(2, 3) void fit_remark(struct fit *fit, const char *format, ...);

/* Says how many lines were shortened, and frees what @fit holds. */
void fit_finish(struct fit *fit);

#endif /* VIEWS_FIT_H */
