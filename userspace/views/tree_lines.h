/* SPDX-License-Identifier: GPL-2.0 */
/* The lines of a call graph, laid out as in the module's trace file. */
#ifndef VIEWS_TREE_LINES_H
#define VIEWS_TREE_LINES_H

#include "calls/calls.h"
#include "views/text.h"

#define NO_DURATION	(~0ULL)

/* Starts zeroed but for the first three fields of @text, and @out. */
struct tree_lines {
	struct text_view text;
	struct writer *out;
	struct task_label labels[TASK_LABELS];
};

void tree_write_title(struct writer *out);

/* The first line of a call that has children. */
void tree_write_open(struct tree_lines *lines, const struct kft_event *entry);

/* A run of @count calls without children. @exit, if they returned, has their total duration. */
void tree_write_leaf(struct tree_lines *lines, const struct kft_event *entry, enum call_end how,
		     const struct kft_event *exit, u64 count);

/* The last line of a call. @exit is NULL unless it returned. */
void tree_write_close(struct tree_lines *lines, const struct track *track,
		      const struct kft_event *entry, enum call_end how,
		      const struct kft_event *exit);

/* The first or the last line of a gap mark. */
void tree_write_gap_mark(struct tree_lines *lines, const struct kft_event *mark, bool opens);

/* The last line of a call whose first was not recorded. */
void tree_write_orphan(struct tree_lines *lines, const struct kft_event *exit);

/* A comment in a track's tree. */
void tree_write_note(struct tree_lines *lines, const struct track *track, unsigned int depth,
		     const char *note);

#endif /* VIEWS_TREE_LINES_H */
