/* SPDX-License-Identifier: GPL-2.0 */
/* The views of "report" and "dump". Each reads a source to its end, or until the writer fails. */
#ifndef VIEWS_VIEWS_H
#define VIEWS_VIEWS_H

#include "base/writer.h"
#include "calls/calls.h"
#include "debuginfo/lines.h"

/* With zeroed options, a view shows every event on a plain line of its own. */
struct view_options {
	struct selection selection;
	struct frames *frames;	/* if set, the frames of stacks get their arguments */
	struct lines *lines;	/* if set, call sites get their files and lines */
	bool fold;		/* a run of identical calls is one line */
	bool no_args;
	bool colour;
	bool time;		/* a tree has a column for the time of each line */
	size_t held_max;	/* how much text of trees may wait for its turn; 0 is the default */
	struct losses losses;	/* the view sets this */

	/* These need layout.h. */
	bool loops;		/* the loops of a tree are folded */
	unsigned int width;	/* the most columns of a line, or 0 */
	bool marked;		/* lines have the marks of marks.h; layout_open() sets this */
};

#define VIEW_WIDTH_MIN	60

/* Whether the width leaves no room for a column of tasks. */
static inline bool view_is_narrow(const struct view_options *options)
{
	return options->width && options->width < 132;
}

/* Returns a struct calls that reads @source with the selection and the frames of @options. */
static inline struct calls view_calls(struct source *source, struct view_options *options)
{
	return (struct calls){ .ahead = { source, options->frames },
			       .selection = &options->selection, .follows = source->info.follow };
}

/* Prints a line for each event, in time order, as the module's trace file does. */
void view_text(struct source *source, struct view_options *options, struct writer *out);

/* Prints nested calls, one tree for each request, in the order in which they began. */
void view_tree(struct source *source, struct view_options *options, struct writer *out);

/* Prints a line of JSON for each event. */
void view_json(struct source *source, struct view_options *options, struct writer *out);

#endif /* VIEWS_VIEWS_H */
