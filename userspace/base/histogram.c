// SPDX-License-Identifier: GPL-2.0
#include "base/array.h"
#include "base/histogram.h"

#define OCTAVES		64
#define STEP_BITS	6
#define STEPS		(1U << STEP_BITS)

/* Each octave has STEPS buckets. In the low octaves, every value has a bucket of its own. */
static unsigned int step_shift(unsigned int octave)
{
	return octave > STEP_BITS ? octave - STEP_BITS : 0;
}

static void count_step(struct histogram *histogram, u64 value)
{
	unsigned int octave = octave_of(value);

	if (!histogram->octaves[octave])
		histogram->octaves[octave] = xcalloc(STEPS, sizeof(u64));
	histogram->octaves[octave][value >> step_shift(octave) & (STEPS - 1)]++;
}

static void switch_to_buckets(struct histogram *histogram)
{
	u64 i;

	histogram->octaves = xcalloc(OCTAVES, sizeof(u64 *));
	for (i = 0; i < histogram->count; i++)
		count_step(histogram, histogram->values[i]);
	free(histogram->values);
	histogram->values = NULL;
}

void histogram_add(struct histogram *histogram, u64 value)
{
	if (histogram->count == HISTOGRAM_EXACT)
		switch_to_buckets(histogram);
	if (histogram->octaves) {
		count_step(histogram, value);
	} else if (histogram->count) {
		/* A lone value is only in @min, which spares many small rows an array. */
		histogram->values = grow(histogram->values, histogram->count, sizeof(value));
		if (histogram->count == 1)
			histogram->values[0] = histogram->min;
		histogram->values[histogram->count] = value;
	}
	if (!histogram->count++ || value < histogram->min)
		histogram->min = value;
	histogram->max = MAX(histogram->max, value);
	histogram->sum += value;
}

static int by_value(const void *a, const void *b)
{
	return ascending(*(const u64 *)a, *(const u64 *)b);
}

static u64 middle_of(const struct histogram *histogram, unsigned int octave, unsigned int step)
{
	unsigned int shift = step_shift(octave);
	u64 value = octave < STEP_BITS ? step : (u64)(STEPS | step) << shift | (1ULL << shift) / 2;

	return MIN(MAX(value, histogram->min), histogram->max);
}

u64 histogram_percentile(struct histogram *histogram, unsigned int percent)
{
	u64 rank = (histogram->count * percent + 99) / 100 ?: 1, seen = 0;
	unsigned int octave, step;

	if (histogram->count == 1)
		return histogram->min;
	if (!histogram->octaves) {
		qsort(histogram->values, histogram->count, sizeof(u64), by_value);
		return histogram->values[rank - 1];
	}
	for (octave = 0; rank < histogram->count && octave < OCTAVES; octave++) {
		for (step = 0; histogram->octaves[octave] && step < STEPS; step++) {
			seen += histogram->octaves[octave][step];
			if (seen >= rank)
				return middle_of(histogram, octave, step);
		}
	}
	return histogram->max;
}

u64 histogram_octave(const struct histogram *histogram, unsigned int bit)
{
	u64 count = 0, i;

	if (histogram->count == 1)
		return octave_of(histogram->min) == bit;
	if (!histogram->octaves) {
		for (i = 0; i < histogram->count; i++)
			count += octave_of(histogram->values[i]) == bit;
		return count;
	}
	for (i = 0; histogram->octaves[bit] && i < STEPS; i++)
		count += histogram->octaves[bit][i];
	return count;
}

void histogram_free(struct histogram *histogram)
{
	if (histogram->octaves)
		array_free(histogram->octaves, OCTAVES, free);
	free(histogram->values);
	*histogram = (struct histogram){ 0 };
}
