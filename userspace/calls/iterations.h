/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The marker ranges of one name, each with the spans that were reported in it
 * and the traced calls that ran during it. Documentation/profile.md has the
 * rules. Memory follows the names; where calls never return, it also takes up
 * to a byte and a half for each call of the recording.
 */
#ifndef CALLS_ITERATIONS_H
#define CALLS_ITERATIONS_H

#include "calls/paths.h"
#include "calls/range_stats.h"

struct iteration {
	struct kft_event begin;		/* without its text */
	u64 total_ns;
	struct range_stats spans, funcs;
	bool incomplete;		/* events were lost during it */
};

/* Starts zeroed but for the first group of fields. */
struct iterations {
	const char *name;
	struct paths_filter calls;	/* @by_duration is ignored */
	struct paths_filter ranges;	/* must want both markers of a range */
	void (*each)(struct iterations *iterations, struct iteration *iteration);

	u64 count;			/* how many @each has been given */
	u64 complete;			/* how many of them are in @sum */
	struct iteration sum;
	u64 shortest_ns, longest_ns;
	struct paths paths;		/* has only the functions and the counts of losses */
	u64 unclosed, unopened, enclosing, unselected;	/* ranges that were left out */
	u64 stray_spans, ambiguous_spans;		/* and spans */
	struct range_item other;		/* the first range with another name, for a hint */

	struct map unreturned;		/* bitmaps, not pointers; a bit for each call */
	struct map by_func;
	void *by_name;			/* for tsearch() */
};

/* @source and @again are one recording: the first reading finds the calls that never return. */
void iterations_read(struct iterations *iterations, struct source *source, struct source *again);

void iterations_free(struct iterations *iterations);

#endif /* CALLS_ITERATIONS_H */
