/* SPDX-License-Identifier: GPL-2.0 */
/* Calls a second, from one reading of the module's counts file to the next. */
#ifndef VIEWS_RATES_H
#define VIEWS_RATES_H

#include "base/writer.h"

struct rate {
	char *func;
	char *module;		/* NULL for the kernel itself */
	u64 total;
	u64 calls;		/* since the reading before */
};

/* Starts zeroed, which is a reading of nothing at time 0. */
struct rates {
	struct rate *list;	/* by name; functions of one name and module are added up */
	size_t count;
	u64 ns, interval_ns;
};

/* Takes the file's text, which it changes, as it was @ns after counting began. */
int rates_update(struct rates *rates, char *counts, u64 ns);

/* The busiest @lines of the latest interval, and if @idle_too those that were busy before. */
void rates_print(const struct rates *rates, size_t lines, bool idle_too, struct writer *out);
void rates_print_json(const struct rates *rates, size_t lines, struct writer *out);

void rates_free(struct rates *rates);

#endif /* VIEWS_RATES_H */
