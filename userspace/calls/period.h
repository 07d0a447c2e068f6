/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The values of --from and --to. A time may count from the start of the trace, or be a timestamp of
 * its clock as the text of "report" shows it, so it has a meaning only together with a source.
 */
#ifndef CALLS_PERIOD_H
#define CALLS_PERIOD_H

#include "trace/source.h"

enum moment_kind {
	MOMENT_NONE,
	MOMENT_ELAPSED,
	MOMENT_TIMESTAMP,
	MOMENT_EITHER,		/* elapsed, unless it lies within the trace only as a timestamp */
};

struct moment {
	enum moment_kind kind;
	u64 ns;
	u64 cut_ns;		/* a timestamp stands for this many more, as its digits were cut */
	const char *text;
};

/* Starts zeroed, which is all time. */
struct period {
	struct moment from, to;
};

/* Parses one end of @period, which is named @option. Returns -1 for wrong usage. */
int period_parse(struct period *period, struct moment *end, const char *option, const char *text);

/*
 * Gives the first and the last time of @period by the clock of @source. Returns -1 if it lies
 * wholly outside the trace, or is empty.
 */
int period_resolve(const struct period *period, const struct source *source, u64 *first_ns,
		   u64 *last_ns);

#endif /* CALLS_PERIOD_H */
