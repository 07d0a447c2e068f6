/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Aligns the children of two nodes. It goes from the front, so what comes before the first
 * difference is always paired in step. At a difference it weighs a few places to go on from by how
 * well the nodes after them agree. Unlike a shortest edit script, this takes time in proportion to
 * the lists however much they differ, and a loop's surplus comes out in one piece.
 */
#ifndef CALLS_DIFF_ALIGN_H
#define CALLS_DIFF_ALIGN_H

#include "calls/diff_tree.h"

enum step_kind {
	STEP_PAIR,		/* one node of each side, which are not the same node */
	STEP_UNPAIRED,		/* nodes that the other side lacks */
	STEP_LOOP,		/* one side's further rounds of a loop */
	STEP_HIDDEN,		/* nodes whose partners may have been lost */
};

struct step {
	enum step_kind kind;
	u32 first[2], count[2];
	u32 period;		/* of a loop: the nodes in a round */
};

/* Each node from @from to just before @end equals the one that is @shift places away. */
struct stretch {
	u32 from, end;
	s32 shift;
};

/* Set @trees and @lists, and zero the rest. */
struct aligner {
	const struct diff_trees *trees;
	struct node_list lists[2];

	u32 at[2];		/* the first node that no step has had */
	u32 until[2];		/* the next pair, if @decided; what lies before it has no partner */
	u32 last_gap[2];	/* one more than the place of the last gap, or 0 */
	u32 unproven;		/* how many more pairs must be the same to confirm a guess */
	bool decided;
	bool hidden[2];		/* a gap on the other side explains this side's unpaired nodes */
	struct stretch stretches[2][2];	/* for each side, the last one found by ids and by labels */
	u64 *index[2][2];	/* for each side, its sorted ids and labels, with places */
};

/* Gives the next step, or returns false at the end. */
bool align_next(struct aligner *aligner, struct step *step);

/* Sets MARK_NEW_RESULT in the nodes of both runs. Call this before the first alignment. */
void align_mark_new_results(struct diff_trees *trees);

/*
 * Whether node @id of @side can be one more round of a loop, of which the other run has @rounds.
 * It cannot if it does what that run never does.
 */
bool align_is_usual(const struct diff_trees *trees, int side, u32 id, u32 rounds);

/* Counts the rounds of @loop on each side. */
void align_rounds(const struct aligner *aligner, const struct step *loop, u32 rounds[2]);

void align_free(struct aligner *aligner);

/*
 * Pairs the children of two roots, which have no order. Sets @partners[side][i] to the index of the
 * partner of child i, or to NO_PARTNER. The caller frees both arrays.
 */
#define NO_PARTNER	(~0U)
void align_unordered(const struct diff_trees *trees, const struct node_list lists[2],
		     u32 *partners[2]);

#endif /* CALLS_DIFF_ALIGN_H */
