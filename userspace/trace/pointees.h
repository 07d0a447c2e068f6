/* SPDX-License-Identifier: GPL-2.0 */
/* The functions and variables that a trace's pointers point to. */
#ifndef TRACE_POINTEES_H
#define TRACE_POINTEES_H

#include "base/bytes.h"
#include "base/map.h"
#include "symbols/symbols.h"

/* Addresses from @start to just before @end, among which an image has symbols. */
struct image_range {
	u64 image, start, end;
};

/* Starts zeroed. */
struct pointees {
	struct symbols *symbols;	/* those that are known so far; NULL if there are none */
	u64 start, size;		/* they all lie in here, as does all that could be asked */

	/* The rest is for a trace of the running kernel. */
	struct image_range *ranges;
	size_t nr_ranges;
	struct map asked;		/* the addresses that need no further question */
};

/* Takes over @text, in the format of a names file. Returns false if a line is bad. */
bool pointees_add(struct pointees *pointees, char *text);

/* Gives each image the times that it has in @symbols, which lists every load and unload. */
void pointees_adopt_times(struct pointees *pointees, const struct symbols *symbols);

void pointees_add_range(struct pointees *pointees, struct image_range range);

/* Forgets the ranges, and which addresses had no symbol. Call this when modules have changed. */
void pointees_forget_ranges(struct pointees *pointees);

/* This turns nearly every pointer to the heap away, and is cheap enough for each word. */
static inline bool pointees_may_hold(const struct pointees *pointees, u64 address)
{
	return address - pointees->start < pointees->size;
}

/* Whether the module must be asked about @address. It is true at most once for each address. */
bool pointees_need_question(struct pointees *pointees, u64 address);

/* Returns what held @address at @ns, or NULL. */
const struct symbol *pointees_find(const struct pointees *pointees, u64 address, u64 ns);

void pointees_free(struct pointees *pointees);

#endif /* TRACE_POINTEES_H */
