/* SPDX-License-Identifier: GPL-2.0 */
/* Follows errors up the call trees. An open call holds its last few failed children. */
#ifndef CALLS_BLAME_H
#define CALLS_BLAME_H

#include "calls/calls.h"
#include "calls/conventions.h"

enum outcome {
	OUTCOME_FAILED,		/* the top-level call returned an error */
	OUTCOME_UNREPORTED,	/* it did not, but nothing succeeded after the error */
	OUTCOME_UNKNOWN,	/* it reached a gap mark */
	OUTCOME_HANDLED,
};

/* A call on the way down to the origin of an error. */
struct error_link {
	struct error_link *cause;	/* NULL in the origin */
	struct kept_event entry;
	struct kept_event exit;	/* unless the result is unrecorded */
	struct result result;
	const struct result *error;	/* the one that it gives its caller, or NULL */
	bool passed;		/* a later call of its caller succeeded */
	bool converted;		/* its error was given to a function that returned @became */
	u32 became;
};

/* The user embeds this, zeroed but for the first group of fields. */
struct blame {
	struct source *source;
	struct conventions *conventions;
	/* @caller handled the error, or is a gap mark. It is NULL if @chain is top-level. */
	void (*found)(struct blame *blame, enum outcome outcome, const struct call *caller,
		      const struct error_link *chain);

	struct calls calls;
	u64 returns;
	u64 unreturned;		/* calls without a return, and returns without a call */
	u64 guesses;		/* results that were judged without a type */
};

/* Reads the source to its end. */
void blame_run(struct blame *blame);

#endif /* CALLS_BLAME_H */
