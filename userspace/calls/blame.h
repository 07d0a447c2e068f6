/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Finds where errors began, by following them up the call trees. Each open call holds its last few
 * failed children. When it returns, the child that best explains its result becomes its cause.
 */
#ifndef CALLS_BLAME_H
#define CALLS_BLAME_H

#include "calls/calls.h"
#include "calls/conventions.h"

enum outcome {
	OUTCOME_FAILED,		/* the top-level call returned an error */
	OUTCOME_UNREPORTED,	/* it succeeded, but no call did after the error */
	OUTCOME_UNKNOWN,	/* the error reached a gap mark */
	OUTCOME_HANDLED,
};

/* One call in the chain from an outer call down to the origin of an error, or its converter. */
struct error_link {
	struct error_link *cause;	/* NULL in the last one */
	struct kept_event entry;
	struct kept_event exit;	/* unless the result is unrecorded */
	struct result result;
	const struct result *error;	/* the error that it gives its caller, or NULL */
	bool is_converter;	/* it only translated an error that it was given */
	bool passed;		/* a later call of its caller succeeded */
	bool converted;		/* a later call turned its error into @became */
	u32 became;
};

/* The negative results of one function that were taken for plain numbers. */
struct dismissed {
	const struct symbol *symbol;
	u64 count;
};

/* The user embeds this, sets @source, @conventions and @found, and zeroes the rest. */
struct blame {
	struct calls calls;	/* first, so that a callback can cast to this struct */
	struct source *source;
	struct conventions *conventions;
	/* Gets each chain. @caller handled the error, is a gap mark, or is NULL at the top. */
	void (*found)(struct blame *blame, enum outcome outcome, const struct call *caller,
		      const struct error_link *chain);

	u64 returns;
	u64 unreturned;		/* calls without a return, and returns without a call */
	u64 guesses;		/* results that were classified without a type */
	struct map dismissed;	/* by symbol, of functions with types; the user frees each */
};

/* Reads the source to its end. */
void blame_run(struct blame *blame);

#endif /* CALLS_BLAME_H */
