/* SPDX-License-Identifier: GPL-2.0 */
/* The distribution of any number of values, in bounded memory. */
#ifndef BASE_HISTOGRAM_H
#define BASE_HISTOGRAM_H

#include "kmod/lib/portable.h"

/* Up to this many values are kept as they are. */
#define HISTOGRAM_EXACT	256

/* Starts zeroed. */
struct histogram {
	u64 count, sum, min, max;
	u64 *values;		/* while @count is at most HISTOGRAM_EXACT */
	u64 **octaves;		/* after that: counts by highest bit, then by the next six */
};

/* Returns the number of the highest bit of @value that is set, or 0 for 0. */
static inline unsigned int octave_of(u64 value)
{
	return 63U - (unsigned int)__builtin_clzll(value | 1);
}

void histogram_add(struct histogram *histogram, u64 value);

/*
 * The least value that @percent of all do not exceed: exact up to
 * HISTOGRAM_EXACT values, then within 0.8%. There must be a value.
 */
u64 histogram_percentile(struct histogram *histogram, unsigned int percent);

/* Exactly how many values lie from 2^@bit to just below 2^(@bit + 1); 0 counts as 1. */
u64 histogram_octave(const struct histogram *histogram, unsigned int bit);

void histogram_free(struct histogram *histogram);

#endif /* BASE_HISTOGRAM_H */
