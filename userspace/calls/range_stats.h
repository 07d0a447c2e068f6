/* SPDX-License-Identifier: GPL-2.0 */
/* Counts and times within a marker range, by span or by function. */
#ifndef CALLS_RANGE_STATS_H
#define CALLS_RANGE_STATS_H

#include "calls/funcs.h"

/* A span's name, or a function. */
struct subject {
	const struct func *func;	/* NULL for a span */
	const char *name;		/* a span's: any bytes, not terminated */
	size_t name_size;
	u64 open;			/* a function's calls that are running, */
	u64 since_ns;			/* and since when there has been one */
};

struct tally {
	const struct subject *subject;
	u64 count;
	u64 ns;
	bool timed;
};

struct tallies {
	struct tally **all;		/* in order of appearance; a user may sort them */
	size_t count;
	struct map by_subject;
	struct tally sum;		/* for functions, time in which several ran counts once */
};

/* An addition that stops at 2^63 - 1 rather than wrap. */
u64 add_capped(u64 sum, u64 more);

void tally_add(struct tally *tally, u64 count, u64 ns, bool timed);

/* The tally of @subject, which is made if there is none. */
struct tally *tally_of(struct tallies *tallies, const struct subject *subject);

void tallies_add(struct tallies *sum, const struct tallies *more);
void tallies_free(struct tallies *tallies);

#endif /* CALLS_RANGE_STATS_H */
