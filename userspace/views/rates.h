/* SPDX-License-Identifier: GPL-2.0 */
/* The view of "top": calls a second, between two samples of the module's counts file. */
#ifndef VIEWS_RATES_H
#define VIEWS_RATES_H

#include "base/writer.h"

struct rate {
	char *func;
	char *module;		/* NULL for the kernel itself */
	u64 total;
	u64 calls;		/* since the sample before */
};

/* Starts zeroed, which stands for an empty sample at time 0. */
struct rates {
	struct rate **list;	/* the busiest first; those of one name and module are added up */
	void *by_name;		/* the same, for tsearch() */
	size_t count;
	u64 ns, interval_ns;
};

/* Takes a new sample. @counts is the file's text @ns after counting began, and is overwritten. */
int rates_update(struct rates *rates, char *counts, u64 ns);

/* Prints the @lines busiest functions of the latest interval. @idle_too adds those with no call. */
void rates_print(const struct rates *rates, size_t lines, bool idle_too, struct writer *out);
void rates_print_json(const struct rates *rates, size_t lines, struct writer *out);

void rates_free(struct rates *rates);

#endif /* VIEWS_RATES_H */
