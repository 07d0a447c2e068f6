/* SPDX-License-Identifier: GPL-2.0 */
/* How diff_align.c looks up and weighs places in two lists, and how diff_loops.c finds loops. */
#ifndef CALLS_DIFF_PLACES_H
#define CALLS_DIFF_PLACES_H

#include "calls/diff_align.h"

#define PERIOD_MAX	4096	/* the most nodes in a round of a loop */

/* What a pair of nodes adds to the weight of a place. */
enum { SAME_LABEL = 1, SAME_SHAPE = 2, SAME_NODE = 4 };

enum key_kind { BY_ID, BY_LABEL };

/* A place to go on from. */
struct place_pair {
	u32 at[2];
	int weight;
};

static inline u32 key_at(const struct aligner *aligner, int side, enum key_kind by, u32 at)
{
	u32 id = aligner->lists[side].ids[at] & ~AFTER_GAP;

	return by == BY_ID ? id : diff_node(aligner->trees, id)->label;
}

static inline u32 left(const struct aligner *aligner, int side, const u32 at[2])
{
	return aligner->lists[side].count - at[side];
}

static inline bool after_gap(const struct aligner *aligner, int side, u32 at)
{
	const struct node_list *list = &aligner->lists[side];

	return at < list->count ? list->ids[at] & AFTER_GAP : list->flags & NODE_CUT;
}

/* Weighs the place that is @here on @side, and @there on the other. */
struct place_pair align_weigh(const struct aligner *aligner, int side, u32 here, u32 there);

/* Returns the index of @side, in which *@rank is the first entry with @key at or after @from. */
const u64 *align_look_up(struct aligner *aligner, int side, enum key_kind by, u32 key, u32 from,
			 size_t *rank);

/*
 * Finds the most whole rounds at @from, and within @most nodes, that repeat the round before them,
 * or the round after them if @direction is 1. Returns their nodes, and sets *@period.
 */
u32 loop_find_rounds(struct aligner *aligner, int side, enum key_kind by, u32 from, u32 most,
		     int direction, u32 *period);

/* Makes @step the further rounds of a loop with which the unpaired nodes of @side begin. */
bool loop_take(struct aligner *aligner, int side, struct step *step);

/*
 * Looks for a loop that only @side goes on with, and whose period is below *@period. If there is
 * one, sets that, and *@best to the place after its rounds.
 */
void loop_skip(struct aligner *aligner, int side, const u32 at[2], u32 *period,
	       struct place_pair *best);

#endif /* CALLS_DIFF_PLACES_H */
