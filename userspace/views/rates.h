/* SPDX-License-Identifier: GPL-2.0 */
/* The view of "top": calls a second, between two samples of the counts. */
#ifndef VIEWS_RATES_H
#define VIEWS_RATES_H

#include "base/writer.h"
#include "record/tally.h"

/* The most rows for values. Further values of a function share one row. */
#define RATES_MAX	10000

struct rate {
	char *func;
	char *module;		/* NULL for the kernel itself */
	char *value;		/* as in struct tallied */
	bool is_rest;		/* it stands for the values that have no row */
	u64 total;
	u64 calls;		/* since the sample before */
	u64 added;		/* since the latest sample */
};

/* Starts zeroed, which stands for an empty sample at time 0. */
struct rates {
	struct rate **list;	/* the busiest first; those of one name and module are added up */
	void *by_name;		/* the same, for tsearch() */
	size_t count;
	u64 ns, interval_ns;
	u64 lost;		/* events in the latest interval; the user sets this */
};

/* Takes a new sample. @counts is the file's text @ns after counting began, and is overwritten. */
int rates_update(struct rates *rates, char *counts, u64 ns);

/*
 * The same in two steps, for calls that are counted by value. If most rows are in use, those that
 * had no call in the interval are then forgotten.
 */
void rates_add(struct rates *rates, const struct tallied *counted);
void rates_sample(struct rates *rates, u64 ns);

/* Prints the @lines busiest functions of the latest interval. @idle_too adds those with no call. */
void rates_print(const struct rates *rates, size_t lines, bool idle_too, struct writer *out);
void rates_print_json(const struct rates *rates, size_t lines, struct writer *out);

void rates_free(struct rates *rates);

#endif /* VIEWS_RATES_H */
