/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Adds up the iterations of a program. An iteration is a marker range of one given name, with the
 * spans that were reported in it and the traced calls that ran during it. Documentation/profile.md
 * has the rules. Memory grows with the number of names and functions. Where calls never return, it
 * also takes up to a byte and a half for each call of the recording.
 */
#ifndef CALLS_ITERATIONS_H
#define CALLS_ITERATIONS_H

#include "calls/calls.h"
#include "calls/gpu_time.h"

/* PyTorch adds "#" and a number to this name for each step. */
#define PROFILER_STEP	"ProfilerStep"

struct iteration {
	struct kft_event begin;		/* the marker that began it, without its text */
	u64 total_ns;
	struct range_stats spans, funcs;
	struct gpu_time *gpu;		/* NULL unless a profile has work on a GPU */
	char step[24];			/* what follows the name, such as "#12", or nothing */
	bool incomplete;		/* events were lost during it */
	bool uncovered;			/* one of the files lacks a part of its time */
};

/* Starts zeroed but for the first group of fields. */
struct iterations {
	const char *name;
	struct selection *calls;	/* its test of durations is ignored */
	struct selection *ranges;	/* both markers of a range must pass this */
	void (*each)(struct iterations *iterations, struct iteration *iteration);

	u64 count;			/* how many @each has been given */
	u64 complete;			/* how many of them are in @sum */
	struct iteration sum;
	u64 shortest_ns, longest_ns;
	struct funcs funcs;
	struct losses losses;
	u64 unclosed, unopened, enclosing, unselected;	/* ranges that were left out */
	u64 uncovered;			/* iterations that are left out of @sum for only that */
	u64 stray_spans, ambiguous_spans, profiled_spans;	/* spans that were left out */
	struct range_item other;		/* the first range with another name, for a hint */

	struct map unreturned;		/* a bit for each call; the values are bitmap words */
	struct map by_func;
	void *by_name;			/* for range_item_named() */
	struct gpu_sweep sweep;
};

/* @source and @again are one recording, opened twice. The first pass finds calls with no return. */
void iterations_read(struct iterations *iterations, struct source *source, struct source *again);

void iterations_free(struct iterations *iterations);

#endif /* CALLS_ITERATIONS_H */
