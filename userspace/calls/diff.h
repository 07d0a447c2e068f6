/* SPDX-License-Identifier: GPL-2.0 */
/* Walks the trees of two runs together. It counts all differences, and keeps those to show. */
#ifndef CALLS_DIFF_H
#define CALLS_DIFF_H

#include "calls/diff_tree.h"

/* How many calls are shown before a difference, of each side of it, and after it. */
#define CONTEXT_BEFORE	2
#define SHOWN_MAX	4
#define CONTEXT_AFTER	1

enum difference_kind {
	DIFF_ARGUMENT,
	DIFF_RESULT,
	DIFF_OPEN,		/* only GOOD's call returned, or only its hand-off ran */
	DIFF_EXTRA,
	DIFF_MISSING,
	DIFF_OTHER,
	DIFF_LOOP,		/* this is a difference only with diff.loops_count */

	/* These are never differences. They are only counted. */
	DIFF_UNSURE,		/* see diff_field_is_unsure() */
	DIFF_CHANCE,		/* an interrupt that one run has, and the other may have missed */
	DIFF_HIDDEN,		/* the other run may have lost the partners of these nodes */
};

/* A node of each run, or of one. A chain of these is a path from the roots. */
struct diff_pair {
	const struct diff_pair *parent;
	u32 nodes[2];		/* 0 for a run that has none */
	u64 positions[2];
};

/* Why a difference is shown. */
#define SHOWN_FIRST	0x1	/* it is among the first ones */
#define SHOWN_CALL	0x2	/* it is the first in which the calls differ, and not only values */
#define SHOWN_FAILURE	0x4	/* an error or a hang that only BAD has began here */

/* A difference is a range of the children of @parent on each side. */
struct difference {
	enum difference_kind kind;
	const struct diff_pair *parent;
	u32 first[2], count[2];
	u32 rounds[2];		/* of a loop */
	unsigned int shown;
	u32 depth;		/* of a failure: that of the outermost call that it reached */
	u32 strand;		/* the child of the root that it is in; see diff.c */
	u64 serial;
	u64 ns;			/* since the start of its run */
};

/* The differences of one kind in one function. */
struct tally {
	enum difference_kind kind;
	u32 label;
	u32 detail;		/* the name of the value, or the label of the caller, or 0 */
	int side;		/* of an interrupt or of hidden nodes: the run that has them */
	u32 rounds[2];		/* of the first such loop */
	u64 count;
};

/* Set the first three fields. */
struct diff {
	struct diff_trees trees;
	u64 wanted;		/* how many of the first differences are to be shown */
	bool loops_count;

	u64 total;
	struct difference *kept;
	size_t nr_kept;
	struct ordered_map tallies;
	struct pool pool;
};

/* Compares the two trees, and adds to each run the spots that the kept differences need. */
void diff_compare(struct diff *diff);

/* The last step of diff_compare(). */
void diff_want_spots(struct diff *diff);

/* Once the spots are filled in, leaves in @diff->kept those to be shown, in the order of time. */
void diff_choose(struct diff *diff);

void diff_free(struct diff *diff);

static inline bool diff_kind_counts(const struct diff *diff, enum difference_kind kind)
{
	return kind < DIFF_LOOP || (kind == DIFF_LOOP && diff->loops_count);
}

/* Whether the detail of a tally of @kind names a value. */
static inline bool diff_kind_has_value(enum difference_kind kind)
{
	return kind <= DIFF_RESULT || kind == DIFF_UNSURE;
}

/* Returns the children that @pair has in run @side. */
static inline struct node_list diff_list(const struct diff *diff, const struct diff_pair *pair,
					 int side)
{
	return pair->nodes[side] ? diff_children(&diff->trees, pair->nodes[side]) :
				   (struct node_list){ 0 };
}

/* Gives the children that are shown before and after @difference, which are BAD's. */
void diff_context(const struct diff *diff, const struct difference *difference, u32 *first,
		  u32 *end);

#endif /* CALLS_DIFF_H */
