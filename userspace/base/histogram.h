/* SPDX-License-Identifier: GPL-2.0 */
/* The distribution of any number of values, in bounded memory. */
#ifndef BASE_HISTOGRAM_H
#define BASE_HISTOGRAM_H

#include "kmod/lib/portable.h"

/* Up to this many values are kept exactly. With more, they are counted in buckets. */
#define HISTOGRAM_EXACT	256

/* Starts zeroed. */
struct histogram {
	u64 count, sum, min, max;
	u64 *values;		/* while @count is from 2 to HISTOGRAM_EXACT */
	u64 **octaves;		/* after that: counts by highest bit, then by the next six */
};

/* Returns the number of the highest bit of @value that is set, or 0 for 0. */
static inline unsigned int octave_of(u64 value)
{
	return 63U - (unsigned int)__builtin_clzll(value | 1);
}

void histogram_add(struct histogram *histogram, u64 value);

/*
 * Returns the least value that @percent of all values do not exceed. It is exact for up to
 * HISTOGRAM_EXACT values, and within 0.8% for more. The histogram must not be empty.
 */
u64 histogram_percentile(struct histogram *histogram, unsigned int percent);

/* Returns exactly how many values have @bit as their highest bit. The value 0 counts as 1. */
u64 histogram_octave(const struct histogram *histogram, unsigned int bit);

void histogram_free(struct histogram *histogram);

#endif /* BASE_HISTOGRAM_H */
