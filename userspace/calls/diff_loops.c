// SPDX-License-Identifier: GPL-2.0
/* Recognises the rounds of a loop that one run has more of than the other. */
#include "calls/diff_places.h"

#define PERIODS_TRIED	16

/* The mark of a function's results in one run is 0, this, or a node that has the only result. */
#define RESULTS_VARY	INTERN_ID_LIMIT

static const struct diff_field *result_of(const struct diff_trees *trees, u32 id)
{
	const struct diff_node *node = diff_node(trees, id);
	const struct diff_field *result = &node->fields[node->nr_args];

	if (node->nr_fields == node->nr_args || diff_field_is_unsure(&trees->values, result))
		return NULL;
	return result;
}

static u32 *results_mark(struct intern_table *results, const struct diff_trees *trees, u32 id,
			 int side)
{
	const u32 key[] = { diff_node(trees, id)->label, result_of(trees, id)->name, side };

	return &interned(results, intern(results, key, sizeof(key)))->mark;
}

/* Whether a run has only one result, by its @mark, and node @id has another. */
static bool result_differs(const struct diff_trees *trees, u32 id, u32 mark)
{
	return mark && mark != RESULTS_VARY &&
	       diff_field_differs(result_of(trees, id), result_of(trees, mark), 1, 0);
}

void align_mark_new_results(struct diff_trees *trees)
{
	struct intern_table results __cleanup(intern_free) = { 0 };
	const struct intern_table *nodes = &trees->nodes;

	for (u32 id = intern_next(nodes, 0); id; id = intern_next(nodes, id)) {
		for (int side = GOOD; side <= BAD && result_of(trees, id); side++) {
			u32 *mark;

			if (!(interned(nodes, id)->mark & 1U << side))
				continue;
			mark = results_mark(&results, trees, id, side);
			*mark = result_differs(trees, id, *mark) ? RESULTS_VARY : *mark ?: id;
		}
	}
	/* A node is made after its children. */
	for (u32 id = intern_next(nodes, 0); id; id = intern_next(nodes, id)) {
		struct node_list children = diff_children(trees, id);
		int other = interned(nodes, id)->mark & 1U << GOOD ? BAD : GOOD;
		bool is_new = result_of(trees, id) &&
			      result_differs(trees, id, *results_mark(&results, trees, id, other));

		for (u32 i = 0; i < children.count && !is_new; i++)
			is_new = diff_has_new_result(trees, children.ids[i]);
		interned(nodes, id)->mark |= is_new ? MARK_NEW_RESULT : 0;
	}
}

bool align_is_usual(const struct diff_trees *trees, int side, u32 id, u32 rounds)
{
	/* A single round does not tell which results a loop has: a poll may succeed at once. */
	return rounds && diff_run_has_shape(trees, !side, id) &&
	       (rounds == 1 || !diff_has_new_result(trees, id));
}

/* Returns how many nodes from @from on, up to @most, equal the node that is @shift places away. */
static u32 repeats(struct aligner *aligner, int side, enum key_kind by, u32 from, s64 shift,
		   u32 most)
{
	struct stretch *known = &aligner->stretches[side][by];
	s64 count = aligner->lists[side].count, at = from;

	/* A long loop is asked about at each difference inside it. */
	if (known->shift == shift && from >= known->from && from < known->end)
		at = known->end;
	while (at - from < most && at < count && at + shift >= 0 && at + shift < count &&
	       key_at(aligner, side, by, at) == key_at(aligner, side, by, at + shift))
		at++;
	if (at - from > known->end - MIN(known->end, MAX(known->from, from)))
		*known = (struct stretch){ from, at, shift };
	return MIN(at - from, most);
}

u32 loop_find_rounds(struct aligner *aligner, int side, enum key_kind by, u32 from, u32 most,
		     int direction, u32 *period)
{
	u32 key = key_at(aligner, side, by, from), best = 0;
	size_t rank;
	const u64 *index = align_look_up(aligner, side, by, key, from, &rank);

	for (int i = 0; i < PERIODS_TRIED && best < most && (rank || direction > 0); i++) {
		u32 size, nodes;

		rank += direction;
		size = labs((long)(u32)index[rank] - from);
		if (index[rank] >> 32 != key || size > MIN(most, PERIOD_MAX))
			break;
		if (best && !(size % *period))
			continue;
		nodes = repeats(aligner, side, by, from, (s64)direction * size, most) / size * size;
		if (nodes > best) {
			best = nodes;
			*period = size;
		}
	}
	return best;
}

/* Returns how many rounds of @loop @side has. It stops counting soon after @most. */
static u32 count_rounds(const struct aligner *aligner, int side, enum key_kind by,
			const struct step *loop, u32 most)
{
	int longer = !!loop->count[BAD];
	u32 at = loop->first[side], period = loop->period, before = 0, after = 0;
	u32 model = loop->first[longer];
	u64 limit = (u64)most * period;

	while (before < at && before < limit &&
	       key_at(aligner, side, by, at - before - 1) ==
	       key_at(aligner, longer, by, model + period - 1 - before % period))
		before++;
	while (at + after < aligner->lists[side].count && after < limit &&
	       key_at(aligner, side, by, at + after) ==
	       key_at(aligner, longer, by, model + after % period))
		after++;
	return (before + after) / period;
}

void align_rounds(const struct aligner *aligner, const struct step *loop, u32 rounds[2])
{
	for (int side = GOOD; side <= BAD; side++)
		rounds[side] = count_rounds(aligner, side, BY_LABEL, loop, ~0U);
	if (rounds[GOOD] != rounds[BAD])
		return;
	/* Then it is a loop inside a row of calls of one function, with other values. */
	for (int side = GOOD; side <= BAD; side++)
		rounds[side] = count_rounds(aligner, side, BY_ID, loop, ~0U);
}

/* A call that is made twice, where the other run makes it once, is no loop. */
static bool is_loop(const struct aligner *aligner, const struct step *loop)
{
	int longer = !!loop->count[BAD];

	return loop->count[longer] && count_rounds(aligner, longer, BY_LABEL, loop, 3) >= 3 &&
	       count_rounds(aligner, !longer, BY_LABEL, loop, 1);
}

/*
 * Whether rounds that repeat only the names of their neighbours belong to the loop. They do at its
 * beginning or its end, unless the other rounds are all alike.
 */
static bool extends_loop(struct aligner *aligner, int side, u32 from, u32 nodes, u32 period,
			 int direction)
{
	u32 end = from + nodes;

	if (direction < 0)
		return repeats(aligner, side, BY_LABEL, end, -(s64)period, period) < period &&
		       repeats(aligner, side, BY_ID, from - period, -(s64)period, period) < period;
	return repeats(aligner, side, BY_LABEL, from, -(s64)period, period) < period &&
	       repeats(aligner, side, BY_ID, end, period, period) < period;
}

bool loop_take(struct aligner *aligner, int side, struct step *step)
{
	u32 from = aligner->at[side], most = aligner->until[side] - from;
	const u32 *ids = aligner->lists[side].ids + from;

	for (int way = 0; most && way < 4; way++) {
		enum key_kind by = way < 2 ? BY_ID : BY_LABEL;
		int direction = way % 2 ? 1 : -1;
		u32 nodes = loop_find_rounds(aligner, side, by, from, most, direction,
					     &step->period);
		u32 known = 0, rounds;

		/* Rounds that are like the next must lead up to a paired one. */
		if (!nodes || (direction > 0 && nodes < most) ||
		    (by == BY_LABEL &&
		     !extends_loop(aligner, side, from, nodes, step->period, direction)))
			continue;
		step->count[side] = nodes;
		rounds = count_rounds(aligner, !side, BY_LABEL, step, 2);
		while (known < nodes && align_is_usual(aligner->trees, side, ids[known], rounds))
			known++;
		step->count[side] = known / step->period * step->period;
		if (is_loop(aligner, step))
			return true;
		step->count[side] = 0;
	}
	return false;
}

void loop_skip(struct aligner *aligner, int side, const u32 at[2], u32 *period,
	       struct place_pair *best)
{
	u32 label = key_at(aligner, side, BY_LABEL, at[side]), most = left(aligner, side, at);
	struct step loop = { .first = { at[GOOD], at[BAD] } };
	struct place_pair after = { .weight = 0 };
	size_t rank;
	const u64 *index = align_look_up(aligner, side, BY_LABEL, label, at[side], &rank);

	/* The innermost loop comes first. */
	for (int i = 0; i < PERIODS_TRIED && !after.weight && rank--; i++) {
		u32 nodes;

		loop.period = at[side] - (u32)index[rank];
		if (index[rank] >> 32 != label || loop.period >= *period)
			break;
		nodes = repeats(aligner, side, BY_LABEL, at[side], -(s64)loop.period, most);
		loop.count[side] = nodes / loop.period * loop.period;
		if (loop.count[side] < most && is_loop(aligner, &loop))
			after = align_weigh(aligner, side, at[side] + loop.count[side], at[!side]);
	}
	if (after.weight) {
		*best = after;
		*period = loop.period;
	}
}
