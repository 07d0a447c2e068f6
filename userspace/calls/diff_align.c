// SPDX-License-Identifier: GPL-2.0
#include <limits.h>

#include "calls/diff_places.h"

#define WINDOW		32	/* how many nodes after a place are weighed */
#define SKIPS_TRIED	8	/* how many nodes of each side are looked for on the other */
#define GAP_TRIES	64	/* how many places are tried for the first node after a gap */
#define GAP_PROOF	8	/* how many nodes must be the same for one of those to count */

static int likeness(const struct aligner *aligner, u32 good, u32 bad)
{
	const struct diff_node *a = diff_node(aligner->trees, aligner->lists[GOOD].ids[good]);
	const struct diff_node *b = diff_node(aligner->trees, aligner->lists[BAD].ids[bad]);

	if (a == b)
		return SAME_NODE;
	return a->label != b->label ? 0 : a->shape == b->shape ? SAME_SHAPE : SAME_LABEL;
}

struct place_pair align_weigh(const struct aligner *aligner, int side, u32 here, u32 there)
{
	struct place_pair place = { .weight = 0 };
	const u32 *at = place.at;

	place.at[side] = here;
	place.at[!side] = there;
	for (u32 i = 0; i < WINDOW; i++) {
		bool good = i < left(aligner, GOOD, at);
		bool bad = i < left(aligner, BAD, at);
		int like = good && bad ? likeness(aligner, at[GOOD] + i, at[BAD] + i) : 0;

		/* Lists that end together agree from there on. */
		if (!good && !bad)
			place.weight += (WINDOW - i) * SAME_NODE;
		if (!like)
			break;
		place.weight += like;
	}
	return place;
}

static int by_number(const void *a, const void *b)
{
	return ascending(*(const u64 *)a, *(const u64 *)b);
}

const u64 *align_look_up(struct aligner *aligner, int side, enum key_kind by, u32 key, u32 from,
			 size_t *rank)
{
	u32 count = aligner->lists[side].count;
	u64 *index = aligner->index[side][by];

	if (!index) {
		index = xcalloc(count + 1, sizeof(*index));
		for (u32 i = 0; i < count; i++)
			index[i] = (u64)key_at(aligner, side, by, i) << 32 | i;
		array_sort(index, count, by_number);
		aligner->index[side][by] = index;
	}
	array_bisect(*rank, count, index[*rank] < ((u64)key << 32 | from));
	return index;
}

/* Returns the first place from @from on at which @side has @key, or the end of its list. */
static u32 find(struct aligner *aligner, int side, enum key_kind by, u32 key, u32 from)
{
	size_t rank;
	const u64 *index = align_look_up(aligner, side, by, key, from, &rank);

	return index[rank] >> 32 == key ? (u32)index[rank] : aligner->lists[side].count;
}

/* The same for the key that the other side has at @there. */
static u32 find_like(struct aligner *aligner, int side, enum key_kind by, u32 there, u32 from)
{
	return find(aligner, side, by, key_at(aligner, !side, by, there), from);
}

static u32 distance(const struct place_pair *place, const u32 from[2])
{
	return place->at[GOOD] - from[GOOD] + place->at[BAD] - from[BAD];
}

/* What leaving nodes unpaired takes from the weight. A long stretch is one difference too. */
static int cost(const struct place_pair *place, const u32 from[2])
{
	return 2 * (32 - __builtin_clz(distance(place, from) | 1));
}

/* The nodes at @at differ but have one name. Returns them, or a place after a skip. */
static struct place_pair pair_or_skip(struct aligner *aligner, const u32 at[2])
{
	struct place_pair pair = align_weigh(aligner, GOOD, at[GOOD], at[BAD]), best = pair;

	for (int side = GOOD; side <= BAD; side++) {
		u32 to = find_like(aligner, side, BY_ID, at[!side], at[side]);
		u32 skipped = to - at[side], period;
		struct place_pair skip;
		int margin = WINDOW;

		if (to == aligner->lists[side].count)
			continue;
		skip = align_weigh(aligner, side, to, at[!side]);
		if (skip.weight <= best.weight)
			continue;
		/* In a loop, a skip would also explain a changed value. So it needs a reason. */
		if (left(aligner, side, at) >= left(aligner, !side, at) + skipped)
			margin = skipped > 1 ? SAME_NODE - SAME_LABEL : 0;
		if (skip.weight > pair.weight + margin ||
		    (skip.weight > pair.weight + SAME_NODE - SAME_LABEL && skipped <= PERIOD_MAX &&
		     skipped == loop_find_rounds(aligner, side, BY_ID, at[side], skipped, -1,
						 &period)))
			best = skip;
	}
	return best;
}

static bool rest_agrees(const struct aligner *aligner, const u32 at[2])
{
	u32 count = left(aligner, GOOD, at), i = 0;

	if (count != left(aligner, BAD, at))
		return false;
	while (i < count && likeness(aligner, at[GOOD] + i, at[BAD] + i))
		i++;
	return i == count;
}

/* The nodes at @at have different names. Returns the best place to go on from. */
static struct place_pair resume(struct aligner *aligner, const u32 at[2])
{
	struct place_pair places[4 * SKIPS_TRIED], loop = { .weight = 0 };
	struct place_pair best = { .at = { at[GOOD] + 1, at[BAD] + 1 } };
	struct place_pair outer = { .at = { ~0U, ~0U } };
	u32 period = PERIOD_MAX + 1;
	size_t count = 0;

	for (int side = GOOD; side <= BAD; side++) {
		u32 end = aligner->lists[side].count, to;

		loop_skip(aligner, side, at, &period, &loop);
		for (u32 i = 0; i < 2 * MIN(SKIPS_TRIED, left(aligner, !side, at)); i++) {
			u32 there = at[!side] + i / 2;

			to = find_like(aligner, side, i % 2 ? BY_LABEL : BY_ID, there, at[side]);
			if (to < end)
				places[count++] = align_weigh(aligner, side, to, there);
		}
	}
	/* A place that lies before the best one on both sides costs nothing, so it comes first. */
	for (bool found = true; found; outer = best) {
		int most = INT_MIN;

		found = false;
		for (const struct place_pair *place = places; place < places + count; place++) {
			int worth = place->weight - cost(place, at);

			if (!place->weight || place->at[GOOD] >= outer.at[GOOD] ||
			    place->at[BAD] >= outer.at[BAD] || worth < most ||
			    (worth == most && distance(place, at) >= distance(&best, at)) ||
			    (worth < 0 && distance(place, at) > 2 * SKIPS_TRIED))
				continue;
			best = *place;
			most = worth;
			found = true;
		}
	}
	/* Only a place after which all agrees is a better explanation than a loop. */
	if (loop.weight && (loop.weight >= best.weight ||
			    distance(&best, at) > distance(&loop, at) ||
			    !rest_agrees(aligner, best.at)))
		return loop;
	return best;
}

/* Returns how many nodes are the same from @here on @side and @there on the other, up to a gap. */
static u32 same_run(const struct aligner *aligner, int side, u32 here, u32 there, bool *whole)
{
	const struct node_list *lists = aligner->lists;
	u32 i = 0;

	do {
		*whole = false;
		if (here + i == lists[side].count || there + i == lists[!side].count ||
		    (lists[side].ids[here + i] ^ lists[!side].ids[there + i]) & ~AFTER_GAP)
			return i;
		i++;
	} while (!after_gap(aligner, side, here + i) && !after_gap(aligner, !side, there + i) &&
		 (here + i < lists[side].count || there + i < lists[!side].count));
	*whole = true;
	return i;
}

/*
 * The node of @side at @at follows a gap, so the other side may be any way behind. Returns its
 * partner, or with no weight the place after it if that cannot be told.
 */
static struct place_pair cross_gap(struct aligner *aligner, int side, const u32 at[2])
{
	u32 id = key_at(aligner, side, BY_ID, at[side]), end = aligner->lists[!side].count;
	u32 label = key_at(aligner, side, BY_LABEL, at[side]), longest = 0, to = at[!side];
	u32 first = find(aligner, !side, BY_LABEL, label, at[!side]);
	bool is_last = aligner->last_gap[side] <= at[side] + 1 && !aligner->last_gap[!side];
	bool in_step = at[GOOD] == at[BAD] && left(aligner, GOOD, at) == left(aligner, BAD, at);
	struct place_pair best = { .weight = 0 }, exact = { .weight = 0 };
	bool whole = false;

	/* The gap explains the whole difference in length, or there is only one candidate. */
	if (in_step || (is_last && left(aligner, !side, at) >= left(aligner, side, at)))
		best = align_weigh(aligner, side, at[side], end - left(aligner, side, at));
	if (first < end && find(aligner, !side, BY_LABEL, label, first + 1) == end &&
	    find(aligner, side, BY_LABEL, label, at[side] + 1) == aligner->lists[side].count &&
	    (!aligner->last_gap[!side] || find(aligner, side, BY_LABEL, label, 0) == at[side]))
		return align_weigh(aligner, side, at[side], first);
	for (int i = 0; i < GAP_TRIES && !whole; i++, to++) {
		u32 run;

		to = find(aligner, !side, BY_ID, id, to);
		if (to == end)
			break;
		run = same_run(aligner, side, at[side], to, &whole);
		if (run > longest || whole)
			exact = align_weigh(aligner, side, at[side], to);
		longest = MAX(longest, run);
	}
	if (whole || (exact.weight > best.weight && (is_last || longest >= GAP_PROOF))) {
		/* With gaps on both sides, a short run may match by chance. */
		aligner->unproven = aligner->last_gap[!side] ? GAP_PROOF : 0;
		return exact;
	}
	if (!best.weight) {
		best.at[side] = at[side] + 1;
		best.at[!side] = at[!side];
	}
	return best;
}

/* Moves @aligner->until to the next pair, or to the ends. */
static void decide(struct aligner *aligner)
{
	u32 *at = aligner->until;
	bool *hidden = aligner->hidden;

	hidden[GOOD] = false;
	hidden[BAD] = false;
	aligner->decided = true;
	while (left(aligner, GOOD, at) && left(aligner, BAD, at)) {
		struct place_pair next;
		bool gaps[2];

		for (int side = GOOD; side <= BAD; side++)
			gaps[side] = hidden[!side] |= after_gap(aligner, side, at[side]);
		if (gaps[GOOD] || gaps[BAD]) {
			int side = gaps[BAD] && (!gaps[GOOD] ||
						 left(aligner, BAD, at) <= left(aligner, GOOD, at));

			next = cross_gap(aligner, side, at);
			/* Its partner may be lost as well, or be one of several with its name. */
			hidden[side] |= !next.weight && (aligner->last_gap[!side] > at[!side] + 1 ||
				find_like(aligner, !side, BY_LABEL, at[side], at[!side]) <
				aligner->lists[!side].count);
		} else if (likeness(aligner, at[GOOD], at[BAD]) == SAME_NODE) {
			aligner->unproven -= !!aligner->unproven;
			return;
		} else if (aligner->unproven) {
			hidden[GOOD] = true;
			hidden[BAD] = true;
			continue;
		} else {
			next = likeness(aligner, at[GOOD], at[BAD]) ? pair_or_skip(aligner, at) :
								      resume(aligner, at);
		}
		for (int side = GOOD; side <= BAD; side++) {
			for (; at[side] < next.at[side]; at[side]++)
				hidden[!side] |= after_gap(aligner, side, at[side] + 1);
		}
		if (next.weight)
			return;
	}
	for (int side = GOOD; side <= BAD; side++) {
		for (; left(aligner, side, at); at[side]++)
			hidden[!side] |= after_gap(aligner, side, at[side]);
		hidden[!side] |= after_gap(aligner, side, at[side]) || aligner->unproven;
	}
}

/* Makes @step the first part of what lies before @aligner->until. Returns false if nothing does. */
static bool take_unpaired(struct aligner *aligner, struct step *step)
{
	u32 counts[2];

	for (int side = GOOD; side <= BAD; side++) {
		counts[side] = aligner->until[side] - aligner->at[side];
		if (counts[side] && aligner->hidden[side]) {
			step->kind = STEP_HIDDEN;
			step->count[side] = counts[side];
			return true;
		}
	}
	if (!counts[GOOD] && !counts[BAD])
		return false;
	step->kind = STEP_LOOP;
	if (!loop_take(aligner, GOOD, step) && !loop_take(aligner, BAD, step)) {
		step->kind = STEP_UNPAIRED;
		memcpy(step->count, counts, sizeof(counts));
	}
	return true;
}

bool align_next(struct aligner *aligner, struct step *step)
{
	u32 *at = aligner->at;

	for (int side = GOOD; side <= BAD && !at[GOOD] && !at[BAD]; side++) {
		for (u32 i = 0; i <= aligner->lists[side].count; i++) {
			if (after_gap(aligner, side, i))
				aligner->last_gap[side] = i + 1;
		}
	}
	for (;;) {
		bool same = false;

		*step = (struct step){ .first = { at[GOOD], at[BAD] } };
		if (!aligner->decided)
			decide(aligner);
		if (!take_unpaired(aligner, step)) {
			if (!left(aligner, GOOD, at))
				return false;
			same = likeness(aligner, at[GOOD], at[BAD]) == SAME_NODE;
			aligner->decided = false;
			for (int side = GOOD; side <= BAD; side++) {
				step->count[side] = 1;
				aligner->until[side]++;
			}
		}
		at[GOOD] += step->count[GOOD];
		at[BAD] += step->count[BAD];
		if (!same)
			return true;
	}
}

void align_free(struct aligner *aligner)
{
	for (int side = GOOD; side <= BAD; side++) {
		free(aligner->index[side][BY_ID]);
		free(aligner->index[side][BY_LABEL]);
	}
}
