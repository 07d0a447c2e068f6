/* SPDX-License-Identifier: GPL-2.0 */
/* What "report" and "dump" share: the options for printing a trace, and the printing. */
#ifndef COMMANDS_LISTING_H
#define COMMANDS_LISTING_H

#include "base/array.h"
#include "commands/headers.h"
#include "commands/select.h"
#include "views/views.h"

/* Starts zeroed. */
struct listing {
	struct view_options view;
	const char *path;	/* the last value of report's -i, or of dump's -o */
	struct strings paths;	/* all of them */
	const char *colour;	/* the value of --color, or NULL */
	const char *width;	/* the value of --width, or NULL */
	bool json, flat, fold, no_fold, no_pager, open, raw, source;
	struct strings debuginfo;
	bool debuginfod;
	struct ioctl_headers headers;
};

#define LISTING_HELP \
	HEADER_HELP \
	"  --json               one object a line, in time order\n" \
	"  --flat               one line an event, in time order, also for a graph\n" \
	"  --open               only the calls that have not returned, oldest first\n" \
	"  --time               a column for the time of each line of a graph\n" \
	"  --fold               fold the loops of a graph; the default on a terminal\n" \
	"  --no-fold            every call, and every round of work that re-arms\n" \
	"  --no-args            no arguments\n" \
	"  --width N            fit N columns; by default the terminal's; 0 cuts nothing\n" \
	"  --raw                registers as the module shows them, without types\n" \
	"  --source             the file and line of each call site, from DWARF\n" \
	"  --color WHEN         auto, always or never\n" \
	"  --no-pager           write to the terminal directly\n" \
	SELECT_HELP

/* Whether any option was given that says what to print, or how. */
static inline bool listing_has_options(const struct listing *listing)
{
	return listing->json || listing->open || listing->flat || listing->raw || listing->source ||
	       listing->fold || listing->no_fold || listing->width || listing->colour ||
	       listing->no_pager || listing->view.no_args || listing->view.time ||
	       listing->view.selection.narrowed;
}

/* Parses the options, where @path_letter is 'i' or 'o'. Returns -1 for wrong usage. */
int listing_parse(struct listing *listing, int argc, char **argv, char path_letter);

/* Prints and closes @source, which is NULL if it failed to open. Returns the exit status. */
int listing_print(struct listing *listing, struct source *source, struct writer *out);

static inline void listing_free(struct listing *listing)
{
	selection_free(&listing->view.selection);
	free(listing->debuginfo.all);
	free(listing->paths.all);
	ioctl_headers_free(&listing->headers);
}

#endif /* COMMANDS_LISTING_H */
