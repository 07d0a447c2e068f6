/* SPDX-License-Identifier: GPL-2.0 */
/* Ways to print a source. Each reads it to the end, or until the writer fails. */
#ifndef VIEWS_VIEWS_H
#define VIEWS_VIEWS_H

#include "base/writer.h"
#include "debuginfo/lines.h"
#include "calls/selection.h"

/* Zeroed, it shows every event on a plain line of its own. */
struct view_options {
	struct selection selection;
	struct frames *frames;	/* gives frames their arguments */
	struct lines *lines;	/* gives call sites their files and lines */
	bool fold;		/* a run of identical calls is one line */
	bool colour;
	u64 forgotten;		/* view_tree() sets it as in struct calls */
};

/* One line an event, in time order, as in the module's trace file. */
void view_text(struct source *source, struct view_options *options, struct writer *out);

/* Calls nested, each tree in one piece. Other events are as in view_text(). */
void view_tree(struct source *source, struct view_options *options, struct writer *out);

/* One JSON object a line. */
void view_json(struct source *source, struct view_options *options, struct writer *out);

#endif /* VIEWS_VIEWS_H */
