/* SPDX-License-Identifier: GPL-2.0 */
/*
 * One text that stands for many which differ only in their values. It works on what was printed, so
 * a value has the same name and base as everywhere else. The values are the words in the spans of
 * marks.h that hold arguments, results and numbers. All the rest is the text's shape.
 */
#ifndef VIEWS_RANGES_H
#define VIEWS_RANGES_H

#include "base/writer.h"

struct ranged_text {
	char *text;		/* the first of the texts */
	struct ranged_value *values;
	u32 size, nr_values;
};

/* Adds @value to a hash of shapes. */
static inline u64 shape_mix(u64 shape, u64 value)
{
	shape = (shape ^ value) * 0x9e3779b97f4a7c15ULL;
	return shape ^ shape >> 29;
}

/* Makes @ranged stand for one text, and returns a hash of its shape. */
u64 ranged_init(struct ranged_text *ranged, const char *text, size_t size);

/* Makes @ranged stand for the texts of @other too, which have the same shape. */
void ranged_merge(struct ranged_text *ranged, const struct ranged_text *other);

/* Prints the text, with "0..511" or "true or false" for a value that differs. */
void put_ranged(struct writer *out, const struct ranged_text *ranged);

void ranged_free(struct ranged_text *ranged);

#endif /* VIEWS_RANGES_H */
