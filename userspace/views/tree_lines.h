/* SPDX-License-Identifier: GPL-2.0 */
/* Prints the lines of a call tree, laid out as in the module's trace file. */
#ifndef VIEWS_TREE_LINES_H
#define VIEWS_TREE_LINES_H

#include "calls/calls.h"
#include "views/text.h"

/* Starts zeroed but for the first three fields of @text, and @out. */
struct tree_lines {
	struct text_view text;
	struct writer *out;
	struct task_label labels[TASK_LABELS];
};

void tree_write_title(struct writer *out);

/* Prints the opening line of a call that has children. */
void tree_write_open(struct tree_lines *lines, const struct kft_event *entry);

/* Prints @count identical calls without children. If they returned, @exit has their total time. */
void tree_write_leaf(struct tree_lines *lines, const struct kft_event *entry, enum call_end how,
		     const struct kft_event *exit, u64 count);

/* Prints the closing line of a call. @exit is NULL unless it returned. */
void tree_write_close(struct tree_lines *lines, const struct track *track,
		      const struct kft_event *entry, enum call_end how,
		      const struct kft_event *exit);

/* Prints the opening or the closing line of a gap mark. */
void tree_write_gap_mark(struct tree_lines *lines, const struct kft_event *mark, bool opens);

/* Prints the closing line of a call whose entry was not recorded. */
void tree_write_orphan(struct tree_lines *lines, const struct kft_event *exit);

/* Prints @note as a comment in the tree of @track. */
void tree_write_note(struct tree_lines *lines, const struct track *track, unsigned int depth,
		     const char *note);

#endif /* VIEWS_TREE_LINES_H */
