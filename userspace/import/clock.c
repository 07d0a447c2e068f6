// SPDX-License-Identifier: GPL-2.0
#include <stdint.h>

#include "import/clock.h"

/* How far the wall clock usually misplaces a profile, at the most. */
#define NEAR_NS		1000000LL

/* Two clocks differ in rate by at most one part in this many, which is the most that NTP slews. */
#define DRIFT_PARTS	2000

/* This many voters are consecutive, and so feel little drift. As many again are spread evenly. */
#define VOTERS		32
#define STRICT_VOTES	3

/* How often luck may give an offset its votes. A far offset or an unknown thread needs more. */
#define LUCK_MAX	0.01
#define STRICT_LUCK_MAX	0.0001

/* An anchor is compared with at most this many on either side of where its partner should be. */
#define NEIGHBOURS	2048

/* An anchor, and the other file's anchors of its thread. */
struct probe {
	const struct anchor *anchor;
	const struct anchors *others;
	bool is_recorded;
	s64 ns;			/* about when it began by the profile's clock */
};

/* Where the votes for an offset go up or down by one. */
struct edge {
	s64 offset_ns;
	int step;
	unsigned int votes;	/* from here to the next edge */
};

struct edges {
	struct edge *all;
	size_t count;
};

static struct clock_band widened(struct clock_band band, s64 ns)
{
	s64 drift_ns = llabs(ns - band.ns) / DRIFT_PARTS;

	return (struct clock_band){ ns, band.low - drift_ns, band.high + drift_ns };
}

/* Narrows @band to what it shares with @other. Returns false, and leaves it, if that is nothing. */
static bool narrow(struct clock_band *band, struct clock_band other)
{
	if (other.low > band->high || other.high < band->low)
		return false;
	band->low = MAX(band->low, other.low);
	band->high = MIN(band->high, other.high);
	return true;
}

/* Finds the offsets at which @other is the partner of @probe. */
static bool pair_offsets(const struct probe *probe, const struct anchor *other,
			 struct clock_band *band)
{
	const struct anchor *recorded = probe->is_recorded ? probe->anchor : other;
	const struct anchor *profiled = probe->is_recorded ? other : probe->anchor;
	s64 at_start = recorded->start_ns - profiled->start_ns;
	s64 at_end = recorded->end_ns - profiled->end_ns;

	*band = (struct clock_band){
		.ns = probe->anchor->start_ns, .low = MIN(at_start, at_end),
		.high = MAX(at_start, at_end),
	};
	/* A program that writes both kinds of range itself may put either outside. */
	return other->key == probe->anchor->key &&
	       (at_end <= at_start || other->key != ANCHOR_IOCTL);
}

static size_t first_from(const struct anchors *anchors, s64 ns)
{
	size_t at;

	array_bisect(at, anchors->count, anchors->all[at].start_ns < ns);
	return at;
}

/* Returns the other file's anchors that are near to @probe at the offsets of @band. */
static struct anchors neighbours(const struct probe *probe, struct clock_band band)
{
	const struct anchors *others = probe->others;
	s64 low = probe->is_recorded ? -band.high : band.low;
	s64 high = probe->is_recorded ? -band.low : band.high;
	size_t middle = first_from(others, probe->anchor->start_ns + low / 2 + high / 2);
	size_t first = first_from(others, probe->anchor->start_ns + low);
	size_t end = first_from(others, probe->anchor->end_ns + high + 1);

	/* A partner that holds the probe begins earlier, with perhaps other ranges inside it. */
	first = MAX(first - MIN(first, 16), middle - MIN(middle, NEIGHBOURS));
	return (struct anchors){ others->all + first, MIN(end, middle + NEIGHBOURS) - first };
}

static struct anchors within(const struct anchors *anchors, struct time_span span)
{
	size_t first = first_from(anchors, (s64)span.first_ns);

	return (struct anchors){
		anchors->all + first, first_from(anchors, (s64)span.last_ns + 1) - first
	};
}

/* Either file may lack some ioctls, and the one with fewer is likelier to have only shared ones. */
static bool recording_has_fewer(const struct anchor_pair *pair)
{
	return within(pair->recorded, pair->common).count <=
	       within(pair->profiled, pair->common).count;
}

static int by_offset(const void *one, const void *other)
{
	const struct edge *a = one, *b = other;

	return (a->offset_ns > b->offset_ns) - (a->offset_ns < b->offset_ns) ?: b->step - a->step;
}

/* Adds one vote for each offset, as of @seed_ns, that gives @probe any partner. */
static void cast_vote(struct edges *votes, const struct probe *probe, s64 seed_ns)
{
	struct anchors near = neighbours(probe, (struct clock_band){ 0, -SEARCH_NS, SEARCH_NS });
	struct edges own = { 0 };
	struct clock_band band;
	int depth = 0;

	for (size_t i = 0; i < near.count; i++) {
		if (!pair_offsets(probe, &near.all[i], &band))
			continue;
		band = widened(band, seed_ns);
		array_add(own.all, own.count, (struct edge){ band.low, .step = 1 });
		array_add(own.all, own.count, (struct edge){ band.high, .step = -1 });
	}
	array_sort(own.all, own.count, by_offset);
	for (size_t i = 0; i < own.count; i++) {
		depth += own.all[i].step;
		if (depth == (own.all[i].step > 0))
			array_add(votes->all, votes->count, own.all[i]);
	}
	free(own.all);
}

static s64 distance_from_zero(struct clock_band band)
{
	return MAX(MAX(band.low, -band.high), 0);
}

static struct clock_band band_at(const struct edges *votes, size_t at)
{
	return (struct clock_band){ 0, votes->all[at].offset_ns, votes->all[at + 1].offset_ns };
}

/* Returns the mean number of votes for the offsets around the band at @at. */
static double votes_around(const struct edges *votes, size_t at, size_t reach)
{
	size_t first = at - MIN(at, reach), last = MIN(at + reach, votes->count - 1);
	s64 width_ns = votes->all[last].offset_ns - votes->all[first].offset_ns;
	double sum = 0;

	for (size_t i = first; i < last; i++)
		sum += (double)votes->all[i].votes *
		       (double)(votes->all[i + 1].offset_ns - votes->all[i].offset_ns);
	/* A lone pair has nothing around it, so it is compared with all the near offsets. */
	return sum / (double)(votes->count > 2 ? width_ns + 1 : width_ns + 2 * NEAR_NS);
}

/*
 * Among dense anchors, some offset gets many votes by luck. Returns the binomial odds of those at
 * @at, times the number of tries, which are the offsets that are no further from zero.
 */
static double luck(const struct edges *votes, size_t at, unsigned int voters)
{
	double share = votes_around(votes, at, 4 * voters) / voters, odds[2 * VOTERS + 1] = { 1 };
	s64 distance = MAX(distance_from_zero(band_at(votes, at)), NEAR_NS / 10);
	double tail = 0, tries = 0;

	for (unsigned int voter = 1; voter <= voters; voter++) {
		for (unsigned int i = voter; i; i--)
			odds[i] = odds[i] * (1 - share) + odds[i - 1] * share;
		odds[0] *= 1 - share;
	}
	for (unsigned int i = votes->all[at].votes; i <= voters; i++)
		tail += odds[i];
	for (size_t i = 0; i + 1 < votes->count; i++)
		tries += votes->all[i].step > 0 &&
			 distance_from_zero(band_at(votes, i)) <= distance;
	return tail * tries;
}

/*
 * Chooses the offset with the most votes. A regular loop fits nearly as well one round further on.
 * So the wall clock's own answer wins a close vote against a far one, a near one must beat all the
 * other near ones, and a far one must win outright.
 */
static unsigned int count_votes(struct edges *votes, unsigned int voters, bool strict,
				struct clock_band *seed)
{
	unsigned int now = 0, most = 0, at_zero = 0;
	size_t best = 0, zero = 0;
	bool near;

	for (size_t i = 0; i + 1 < votes->count; i++) {
		s64 distance = distance_from_zero(band_at(votes, i));

		now += (unsigned int)votes->all[i].step;
		votes->all[i].votes = now;
		if (distance <= NEAR_NS / 10 && now > at_zero) {
			at_zero = now;
			zero = i;
		}
		if (now > most ||
		    (now == most && distance < distance_from_zero(band_at(votes, best))))
			best = i;
		most = MAX(most, now);
	}
	if (!most)
		return 0;
	if (distance_from_zero(band_at(votes, best)) > NEAR_NS && at_zero * 10 >= most * 9) {
		best = zero;
		most = at_zero;
	}
	seed->low = votes->all[best].offset_ns;
	seed->high = votes->all[best + 1].offset_ns;
	near = distance_from_zero(*seed) <= NEAR_NS;
	for (size_t i = 0; i + 1 < votes->count; i++) {
		if (i != best && votes->all[i].votes >= most &&
		    (!near || distance_from_zero(band_at(votes, i)) <= NEAR_NS))
			return 0;
	}
	if (near && !strict)
		return most * 2 >= voters && luck(votes, best, voters) < LUCK_MAX ? most : 0;
	return most >= STRICT_VOTES && most * 4 >= voters * 3 &&
	       luck(votes, best, voters) < STRICT_LUCK_MAX ? most : 0;
}

static unsigned int vote(const struct anchor_pair *pair, bool by_recording, bool strict,
			 struct clock_band *seed)
{
	struct anchors own = within(by_recording ? pair->recorded : pair->profiled, pair->common);
	struct probe probe = { .is_recorded = by_recording };
	unsigned int voters = (unsigned int)MIN(own.count, 2 * VOTERS), most;
	struct edges votes = { 0 };

	if (!voters)
		return 0;
	probe.others = by_recording ? pair->profiled : pair->recorded;
	*seed = (struct clock_band){ own.all[0].start_ns, 0, 0 };
	for (size_t i = 0; i < voters; i++) {
		size_t spread = VOTERS - 1 + (i + 1 - VOTERS) * (own.count - VOTERS) / VOTERS;

		probe.anchor = &own.all[i < VOTERS || own.count == voters ? i : spread];
		cast_vote(&votes, &probe, seed->ns);
	}
	array_sort(votes.all, votes.count, by_offset);
	most = count_votes(&votes, voters, strict, seed);
	seed->ns -= by_recording ? seed->low : 0;
	free(votes.all);
	return most;
}

unsigned int clock_vote(const struct anchor_pair *pair, bool strict, struct clock_band *seed)
{
	struct clock_band other_way;
	unsigned int votes;
	bool by_recording;

	if (!pair->recorded->count || !pair->profiled->count)
		return 0;
	by_recording = recording_has_fewer(pair);
	votes = vote(pair, by_recording, strict, seed);
	if (votes && strict && !(vote(pair, !by_recording, true, &other_way) &&
				 narrow(&other_way, widened(*seed, other_way.ns))))
		return 0;
	return votes;
}

static int by_start(const void *one, const void *other)
{
	const struct probe *a = one, *b = other;

	return (a->ns > b->ns) - (a->ns < b->ns);
}

static struct probe *list_probes(const struct anchor_pair *pairs, size_t count, s64 offset_ns,
				 u64 *nr_probes)
{
	struct probe *probes = NULL;

	for (const struct anchor_pair *pair = pairs; pair < pairs + count; pair++) {
		struct probe probe = { 0 };
		struct anchors own;

		if (!pair->recorded->count || !pair->profiled->count)
			continue;
		probe.is_recorded = recording_has_fewer(pair);
		probe.others = probe.is_recorded ? pair->profiled : pair->recorded;
		own = within(probe.is_recorded ? pair->recorded : pair->profiled, pair->common);
		for (probe.anchor = own.all; probe.anchor < own.all + own.count; probe.anchor++) {
			probe.ns = probe.anchor->start_ns - (probe.is_recorded ? offset_ns : 0);
			array_add(probes, *nr_probes, probe);
		}
	}
	array_sort(probes, *nr_probes, by_start);
	return probes;
}

/* Narrows @band to the offsets that give @probe a partner. Returns false if there are none. */
static bool match(const struct probe *probe, struct clock_band *band)
{
	struct clock_band hull = { band->ns, INT64_MAX, INT64_MIN }, offsets;
	struct anchors near = neighbours(probe, *band);

	for (size_t i = 0; i < near.count; i++) {
		if (pair_offsets(probe, &near.all[i], &offsets) && narrow(&offsets, *band)) {
			hull.low = MIN(hull.low, offsets.low);
			hull.high = MAX(hull.high, offsets.high);
		}
	}
	return narrow(band, hull);
}

static int by_size(const void *a, const void *b)
{
	return ascending(*(const u64 *)a, *(const u64 *)b);
}

/*
 * Replaces each band by one offset in it. That is the same offset throughout if one fits, and best
 * of all 0. Otherwise it changes only as it must. Returns the median of the possible errors.
 */
static u64 choose_offsets(struct clock_map *map)
{
	u64 *errors __free(free) = xcalloc(map->count, sizeof(*errors));
	struct clock_band common = map->knots[0];
	bool constant = true;
	s64 offset;

	for (size_t i = 1; constant && i < map->count; i++)
		constant = narrow(&common, map->knots[i]);
	offset = distance_from_zero(common) ? common.low + (common.high - common.low) / 2 : 0;
	for (size_t i = 0; i < map->count; i++) {
		struct clock_band *knot = &map->knots[i];

		offset = MIN(MAX(offset, knot->low), knot->high);
		errors[i] = (u64)MAX(offset - knot->low, knot->high - offset);
		*knot = (struct clock_band){ knot->ns, offset, offset };
	}
	qsort(errors, map->count, sizeof(*errors), by_size);
	return errors[map->count / 2];
}

struct clock_fit clock_follow(const struct anchor_pair *pairs, size_t count, struct clock_band seed,
			      struct clock_map *map)
{
	struct clock_fit fit = { 0 };
	struct probe *probes = list_probes(pairs, count, seed.low, &fit.compared);

	for (size_t i = 0; i < fit.compared; i++) {
		struct clock_band band = map->count ? map->knots[map->count - 1] : seed;
		s64 ns = probes[i].anchor->start_ns - (probes[i].is_recorded ? band.low : 0);

		/* The knots must stay in order. */
		ns = map->count ? MAX(ns, band.ns) : ns;
		band = widened(band, ns);
		narrow(&band, widened(seed, ns));
		if (match(&probes[i], &band))
			array_add(map->knots, map->count, band);
	}
	free(probes);
	fit.matched = map->count;
	if (!fit.matched)
		return fit;
	/* What later anchors say also limits the earlier offsets. */
	for (size_t i = map->count - 1; i; i--)
		narrow(&map->knots[i - 1], widened(map->knots[i], map->knots[i - 1].ns));
	fit.error_ns = choose_offsets(map);
	fit.offset_ns = map->knots[0].low;
	fit.drift_ns = map->knots[map->count - 1].low - fit.offset_ns;
	return fit;
}

s64 clock_correction(const struct clock_map *map, s64 ns)
{
	const struct clock_band *before, *after;
	size_t at;

	array_bisect(at, map->count, map->knots[at].ns <= ns);
	if (!at || at == map->count)
		return map->count ? map->knots[at - !!at].low : 0;
	before = &map->knots[at - 1];
	after = &map->knots[at];
	return before->low + (s64)((__int128)(after->low - before->low) * (ns - before->ns) /
				   (after->ns - before->ns));
}
