/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Compares a profile's clock with a recording's, by anchors: the ioctls and ranges that both saw.
 *
 * The profiler times an ioctl from outside and we time it from inside, so each true pair confines
 * the offset between the clocks to an interval. Which anchors are pairs is not known at first. So a
 * sample of them votes for every offset that would give it a partner, and the offset with the most
 * votes is the seed. From the seed, the offset is then followed through all the anchors, since the
 * two clocks drift apart.
 */
#ifndef IMPORT_CLOCK_H
#define IMPORT_CLOCK_H

#include "trace/imports.h"

/* How far the wall clock may have misplaced a profile. */
#define SEARCH_NS	1000000000LL

/* The key of an ioctl. That of a range is the hash of its name, which has 32 bits. */
#define ANCHOR_IOCTL	(1ULL << 32)

/* Its times are by the recording's clock; for a profile, as the wall clock places them. */
struct anchor {
	s64 start_ns, end_ns;
	u64 key;
};

/* Those of one thread, in the order of their starts. */
struct anchors {
	struct anchor *all;
	size_t count;
};

/* At @ns, the offset is between @low and @high. */
struct clock_band {
	s64 ns, low, high;
};

/* A thread as both files saw it. */
struct anchor_pair {
	const struct anchors *profiled, *recorded;
	struct time_span common;	/* the time that both files cover */
};

/* The offset over time, which changes evenly between knots. Each has @low equal to @high. */
struct clock_map {
	struct clock_band *knots;
	size_t count;
};

/*
 * Returns the votes for the offset that it puts in @seed, or 0 if none is convincing. If there is
 * only the anchors' word that the two threads are the same, set @strict: nearly all the anchors of
 * both must then have a partner.
 */
unsigned int clock_vote(const struct anchor_pair *pair, bool strict, struct clock_band *seed);

/* Follows the offset from @seed through the anchors of @count threads, and fills in @map. */
struct clock_fit clock_follow(const struct anchor_pair *pairs, size_t count, struct clock_band seed,
			      struct clock_map *map);

/* Returns what must be added to @ns of the profile. An empty map gives 0. */
s64 clock_correction(const struct clock_map *map, s64 ns);

#endif /* IMPORT_CLOCK_H */
