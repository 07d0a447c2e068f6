/* SPDX-License-Identifier: GPL-2.0 */
/* The running kernel's tracepoints, as tracefs lists and describes them. */
#ifndef CONTROL_TRACEPOINTS_H
#define CONTROL_TRACEPOINTS_H

#include "base/array.h"
#include "control/settings.h"
#include "trace/tracepoints.h"

/* Starts zeroed. */
struct available_events {
	struct strings names;	/* SYSTEM:NAME, sorted */
	char *text;		/* what they point into */
};

/* Lists the tracepoints that can be recorded. Returns 0 or a negative errno. */
int available_events_read(struct available_events *all);

/* The same, with a message if it fails. */
int available_events_need(struct available_events *all);

void available_events_free(struct available_events *all);

/* Whether @word, an operand of list or why, can only mean tracepoints. */
static inline bool is_event_pattern(const char *word)
{
	return strchr(word, ':') && !strstr(word, ":mod:");
}

/* Whether @pattern, which is spelt as for -e, selects @name. */
bool event_matches(const char *pattern, const char *name);

/* Says that @pattern selects nothing, and what may have been meant. Returns -1. */
int complain_no_event(const struct available_events *all, const char *pattern);

/* Applies the argument of one -e to @chosen, which has a flag for each of @all. */
int events_choose(const struct available_events *all, const char *patterns, bool *chosen);

/* Adds an extra to @settings for each tracepoint that the argument of -e selects. */
int events_select(struct settings *settings, const char *patterns);

/* Returns the format of SYSTEM:NAME for the caller to free, or NULL. */
char *event_format(const char *name);

/* Returns a finder for the module's numbers. It reads nothing until it is asked. */
struct format_finder *format_finder_open(void);

/* Reads the formats of the attached tracepoints now, since their modules may go. */
void format_finder_preload(struct format_finder *finder);

#endif /* CONTROL_TRACEPOINTS_H */
