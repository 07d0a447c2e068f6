/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Finds where errors began, by following them up the call trees. Each open call holds its last few
 * failed children. When it returns, the child that best explains its result becomes its cause.
 * The calls of a hand-off's run are a tree of their own, which calls/findings.h joins to the rest.
 */
#ifndef CALLS_BLAME_H
#define CALLS_BLAME_H

#include "calls/findings.h"

/* The negative results of one function that were taken for plain numbers. */
struct dismissed {
	const struct symbol *symbol;
	u64 count;
};

/* The user embeds this, sets the fields from @source to @found, and zeroes the rest. */
struct blame {
	struct calls calls;	/* first, so that a callback can cast to this struct */
	struct source *source;
	struct conventions *conventions;
	struct selection *selection;	/* it may choose only by request */
	void (*found)(struct blame *blame, const struct finding *finding);

	/*
	 * A user that wants the calls too sets this to its own ops. Those must pass each callback
	 * on to blame_ops, and keep their data behind that of blame_ops.
	 */
	const struct calls_ops *ops;
	struct result result;	/* of the call that has just ended */

	struct findings findings;	/* private */
	u64 returns;
	u64 unreturned;		/* calls without a return, and returns without a call */
	u64 guesses;		/* results that were classified without a type */
	struct map dismissed;	/* by symbol, of functions with types; the user frees each */
};

extern const struct calls_ops blame_ops;

/* Sets up @blame->calls, for a user that reads the events itself. */
void blame_start(struct blame *blame);

/* Reads the source to its end. */
void blame_run(struct blame *blame);

#endif /* CALLS_BLAME_H */
