/* SPDX-License-Identifier: GPL-2.0 */
/* Prints the lines of a call tree, laid out as in the module's trace file. */
#ifndef VIEWS_TREE_LINES_H
#define VIEWS_TREE_LINES_H

#include "calls/calls.h"
#include "views/text.h"
#include "views/totals.h"

#define INDENT_MAX	512

/* Starts zeroed but for the first three fields of @text, and @out. */
struct tree_lines {
	struct text_view text;
	struct writer *out;
	int shift;		/* is added to each depth, for the indentation */
	u64 request;		/* if not 0, an outermost call shows this number */
	struct task_label labels[TASK_LABELS];
};

/* What the columns of a line show, if that is not the line of a call. */
struct line_owner {
	u64 ns;
	u32 cpu, tid, pid;
	char comm[KFT_COMM_LEN];
};

/* The CPU of a line that stands for calls on more than one. */
#define SEVERAL_CPUS	(CPU_UNKNOWN - 1)

enum line_kind {
	LINE_PLAIN,	/* it has no columns */
	LINE_OTHER,	/* a note, a hand-off, or the end of a call whose return was not seen */
	LINE_LEAF,
	LINE_OPEN,
	LINE_CLOSE,
};

/* With marks, this stands in for the columns and the indentation of a line. */
struct line_head {
	struct line_owner owner;
	u64 ns;			/* its duration, or NO_TIME */
	u64 func;		/* of a call, or 0 */
	u64 outcome;		/* a hash of the call's errors, and of whether it returned NULL */
	u16 indent;
	u8 kind;		/* enum line_kind */
	bool fails;
};

static inline bool line_is_call(const struct line_head *head)
{
	return head->kind >= LINE_LEAF;
}

static inline struct line_owner line_owner_of(const struct kft_event *event)
{
	struct line_owner owner = { event->ns, event->cpu, event->tid, event->pid, "" };

	memcpy(owner.comm, event->comm, sizeof(owner.comm));
	return owner;
}

static inline struct line_owner line_owner_on(const struct track *track)
{
	struct line_owner owner = { track->last.ns, track->last.cpu, track->tid, track->pid, "" };

	memcpy(owner.comm, track->comm, sizeof(owner.comm));
	return owner;
}

void tree_write_title(const struct tree_lines *lines, struct writer *out);

/* Prints the columns and the indentation of a line. @ns is its duration, or NO_TIME. */
void tree_begin_line(struct tree_lines *lines, struct line_owner owner, unsigned int depth, u64 ns);

/* What is printed between these two is a line with one comment. */
void tree_begin_note(struct tree_lines *lines, struct line_owner owner, unsigned int depth, u64 ns);
void tree_end_note(struct tree_lines *lines);

/* Adds the number of a request to a line. */
void tree_put_request(struct tree_lines *lines, u64 number);

/* Prints an event that has a row in event_kinds.c. */
void tree_write_event(struct tree_lines *lines, const struct kft_event *event, unsigned int depth);

/* Prints the opening line of a call that has children. */
void tree_write_open(struct tree_lines *lines, const struct kft_event *entry);

/* Prints @count identical calls without children. If they returned, @exit has their total time. */
void tree_write_leaf(struct tree_lines *lines, const struct kft_event *entry, enum call_end how,
		     const struct kft_event *exit, u64 count);

/* Prints the closing line of a call. @exit is NULL unless it returned. */
void tree_write_close(struct tree_lines *lines, const struct track *track,
		      const struct kft_event *entry, enum call_end how,
		      const struct kft_event *exit);

/* These print the opening and the closing line of a gap mark. */
void tree_write_gap_mark(struct tree_lines *lines, const struct kft_event *mark);
void tree_write_gap_end(struct tree_lines *lines, const struct track *track,
			const struct kft_event *mark);

/* Prints the closing line of a call whose entry was not recorded. */
void tree_write_orphan(struct tree_lines *lines, const struct kft_event *exit);

/* Prints a line that has @note as a comment. */
void tree_write_note(struct tree_lines *lines, struct line_owner owner, unsigned int depth,
		     const char *note);

/* For each enum call_end but CALL_RETURNED, the words that stand in place of a result. */
extern const char *const call_endings[];

#endif /* VIEWS_TREE_LINES_H */
