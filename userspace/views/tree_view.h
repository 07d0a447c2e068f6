/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What the files of the tree view share. tree.c prints the calls, tree_handoffs.c the hand-offs,
 * tree_rounds.c work that repeats, tree_sleeps.c the times off the CPU, and tree_splits.c the notes
 * that are added as a tree is printed.
 */
#ifndef VIEWS_TREE_VIEW_H
#define VIEWS_TREE_VIEW_H

#include "views/pieces.h"
#include "views/tree_lines.h"

/* Hand-offs are printed no deeper inside each other. This also bounds the recursion in pieces.c. */
#define TREE_NESTING_MAX	12

/* Identical calls without children, held back since the next call may be one more. */
struct leaves {
	struct kept_event entry, exit;
	enum call_end how;
	u64 count;
};

/* The lines of an outermost call, or of one hand-off and its run. */
struct strand {
	struct text_piece piece;	/* first, so that a piece can be cast to this struct */
	struct track *track;	/* where its calls are, or NULL while none can be open */
	struct leaves *leaves;	/* may be NULL */
	struct handoff *handoff;	/* NULL for an outermost call, and after its end */
	struct line_owner owner;
	u64 request;		/* its number */
	u64 gaps;		/* how many gaps it has noted, or began after */
	int shift;		/* a line's indentation less its depth */
	u32 course;		/* a hash of what a run has done */

	/* The rest is for hand-offs. */
	bool must_show;		/* it or a part has a line that no folding may hide */
	bool is_hop;		/* a round that is other work than the one before */
	bool is_judged;		/* it has been compared with the earlier rounds */
	bool has_heading;	/* the line that says when its run began is written */
	bool has_run;		/* its run is over */
	bool in_context;	/* the call that queued it is shown */
	u16 nesting;		/* how many hand-offs it is printed inside, itself included */
	u16 indent;		/* of its heading */
	u64 object;
	u32 queue;		/* handoff_queue() */
	u64 round;		/* how many runs of the same work led up to it */
	struct line_owner start;	/* of its run */
	u64 folded;		/* how many rounds just before it are left out */
	u64 since_ns;		/* when the first of those started, or else its own run */
	u32 inner_courses;	/* the sum of those of the runs that are printed inside it */
	u32 courses[8];		/* the latest different ones of earlier rounds */
};

struct call_state {
	struct strand *strand;
	struct call *child;	/* the next call on the path that is being opened */
	u64 born;		/* the parts of @strand from this number on began during the call */
	bool opened;		/* its first line is written */
};

struct handoff_lines {
	struct strand *strand;
	struct kft_event step;	/* its QUEUE, CANCEL or START, whichever came last; no pointers */
};

struct track_state {
	u64 noted_gaps;		/* as a strand's @gaps, for the latest on this track */

	/* Where its task has been since it left its CPU. */
	u64 off_ns;		/* when it left, or 0 while it runs */
	u64 gaps;		/* how many there had been by then */
	u64 waker_request;
	u16 sleep_flags;
	bool sleeps;
};

struct tree_view {
	struct calls calls;	/* first, so that a callback can cast to this struct */
	struct tree_lines lines;
	struct pieces pieces;
	struct strand *waiting;	/* a tree of one line, which the next tree may repeat */
	struct leaves *spare_leaves;
	u64 births;
	bool at_end;		/* the trace is over, and what is open is being ended */
};

static inline struct call_state *call_state(struct call *call)
{
	return (struct call_state *)call->data;
}

static inline struct track_state *track_state(struct track *track)
{
	return (struct track_state *)track->data;
}

static inline struct strand *strand_of_run(const struct handoff *run)
{
	return ((const struct handoff_lines *)run->data)->strand;
}

static inline struct strand *strand_at(const struct place *place)
{
	return place->call ? call_state(place->call)->strand : strand_of_run(place->run);
}

/* Notes in the course of @strand that its run has done something with this @value. */
static inline void strand_did(struct strand *strand, u64 value)
{
	strand->course = (u32)((strand->course + value + 1) * 0x9e3779b97f4a7c15ULL >> 32);
}

static inline struct strand *outer_strand(const struct strand *strand)
{
	return (struct strand *)strand->piece.parent;
}

static inline void strand_keep(struct strand *strand)
{
	for (; strand; strand = outer_strand(strand))
		strand->must_show = true;
}

/* Returns a hash of the mechanism of @handoff and the name of its link. */
static inline u32 handoff_queue(const struct handoff *handoff)
{
	return hash_name(handoff->link) + handoff->via;
}

/* tree.c */

/* Makes a tree, for lines that are about the task of @event. */
struct strand *tree_new_strand(struct tree_view *view, const struct kft_event *event, u64 request);

/* The calls of @strand begin now, on @track. */
void tree_begin_on(struct tree_view *view, struct strand *strand, struct track *track);

/* Writes the calls that @strand holds back, and makes @view->lines write to it. */
void tree_write_to(struct tree_view *view, struct strand *strand);

/* Writes only what @strand holds back. */
void tree_flush(struct tree_view *view, struct strand *strand);

void tree_close_strand(struct tree_view *view, struct strand *strand);

/*
 * Writes the first lines that the calls and the run at @place lack, and makes @view->lines write
 * there. Returns the depth of a line at that place.
 */
unsigned int tree_open_place(struct tree_view *view, const struct place *place);

/* Whether a remark with no duration belongs at @place. */
static inline bool tree_shows_place(const struct tree_view *view, const struct place *place)
{
	return place->track && !view->calls.selection->by_duration &&
	       (place->call ? place->call->selected : place->run->selected);
}

/* tree_handoffs.c; the first two are callbacks of struct calls. */
void tree_on_handoff(struct calls *calls, struct track *track, struct handoff *handoff,
		     const struct kft_event *step);
void tree_on_handoff_end(struct calls *calls, struct handoff *handoff);

/* Writes the heading of @strand, if that is a run's and lacks it. */
void tree_open_run(struct tree_view *view, struct strand *strand);

/* Prints, for the hand-off of @strand, that its tree is split here. Returns whether it did. */
bool tree_note_split_handoff(struct tree_view *view, struct strand *strand, bool resumes);

/* tree_rounds.c */

/* Returns the strand that @handoff, which @queuer queues, is another round of, or NULL. */
struct strand *tree_earlier_round(struct strand *queuer, const struct handoff *handoff);

struct strand *tree_add_round(struct tree_view *view, struct strand *earlier,
			      const struct handoff *handoff);

/* Folds rounds before @latest, whose run has just begun. */
void tree_fold_rounds(struct tree_view *view, struct strand *latest);

/* Prints the line for the rounds that are left out before @strand. */
void tree_note_folded(struct tree_view *view, struct strand *strand);

/* Whether a call or a hand-off in @strand is not over. */
bool strand_has_work_left(const struct strand *strand);

/* tree_splits.c */
extern const struct pieces_ops tree_pieces_ops;

/* tree_sleeps.c */
void tree_on_sched(struct tree_view *view, const struct kft_event *event);

/* Says so if the task of @track was still off its CPU at the end of the trace. */
void tree_note_last_sleep(struct tree_view *view, struct track *track);

#endif /* VIEWS_TREE_VIEW_H */
