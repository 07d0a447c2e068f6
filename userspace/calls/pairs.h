/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Matches the calls that take a value with those that release it, and adds them up by call site.
 * Every call is matched, and the selection only chooses which takes are counted. Otherwise it would
 * make a leftover of each value whose release it hid.
 */
#ifndef CALLS_PAIRS_H
#define CALLS_PAIRS_H

#include "base/histogram.h"
#include "calls/calls.h"
#include "calls/holds.h"

/* Of the releases without a take, a site keeps only so many. */
#define STRAYS_KEPT	3

enum pair_role { PAIR_TAKE, PAIR_RELEASE, PAIR_ROLES };

/* Why the other half of a pair may have happened although it was not seen. */
enum pair_doubt { PAIR_LOST, PAIR_CHANGED, PAIR_UNREADABLE, PAIR_RETAKEN, PAIR_DOUBTS };

/* One of the ways to take or to release a value. */
struct pair_end {
	struct recorded_expr *value;
	struct recorded_expr *condition;	/* or NULL */
};

/* One function, called from one place. */
struct pair_site {
	enum pair_role role;
	u64 func, caller;
	const struct symbol *symbol, *caller_symbol;
	u64 pairs;
	u64 early;			/* pairs whose release came before their take returned */
	struct histogram times;		/* of the pairs that no doubt touches */
	u64 wait_ns;			/* of those pairs, from each entry to its hold */
	u64 unmatched, uncertain;	/* the second is a part of the first */
	struct hold **kept;		/* of the unmatched, the oldest first */
	size_t nr_kept;
};

/* The user sets the first group of fields, and zeroes the rest. */
struct pairs {
	struct calls calls;		/* first, so that a callback can cast to this struct */
	struct pair_end *ends[PAIR_ROLES];
	size_t nr_ends[PAIR_ROLES];
	/* If set, this gets each selected release that has no take, when that is known. */
	void (*on_stray)(struct pairs *pairs, const struct hold *release);
	void *context;

	struct ordered_map sites;
	struct pair_site all;		/* the sum of the sites that take; it keeps no holds */
	u64 strays;			/* releases without a take */
	u64 failed;			/* takes that failed, or gave NULL */
	u64 raw_zeros;			/* those of them whose value was a 0 without a type */
	u64 open;			/* takes that had not returned at the end */
	u64 unreturned;			/* calls whose value needs a return that was not recorded */
	u64 unreadable;			/* calls whose value could not be read */
	struct kept_event longest;	/* the take of the longest hold */

	/* Private to pairs.c. */
	struct holds holds;
	struct conventions *conventions;
	u64 unreadable_ns[PAIR_ROLES];	/* when a value was last unknown, or 0 */
	u64 until_ns;			/* when recording stopped */
	u64 entries;
	u16 first_epoch;
};

/* Reads all of @source. The results are valid until that is closed. */
void pairs_read(struct pairs *pairs, struct source *source, struct selection *selection);

/* Returns for how long @leftover had been held at the end of the recording. */
u64 pairs_age_ns(const struct pairs *pairs, const struct hold *leftover);

/* Frees the results and the ends. */
void pairs_free(struct pairs *pairs);

#endif /* CALLS_PAIRS_H */
