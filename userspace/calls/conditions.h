/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Decides for each recorded call whether it passes a reader's --if options.
 *
 * A call must be decided at its entry, but a condition on $retval or on a value of --out needs the
 * exit, which may come any time later. The first such call starts a pass over the whole recording,
 * which keeps one bit for each call.
 */
#ifndef CALLS_CONDITIONS_H
#define CALLS_CONDITIONS_H

#include "trace/recorded_value.h"

/* Starts zeroed. */
struct conditions {
	struct recorded_expr **all;	/* owned */
	size_t count;
	size_t sources, unfit;		/* how many were checked, and can fit no call */
	bool failed;			/* no call of a source had the values */
	u64 unreturned;			/* calls left out, since their exit is needed and missing */
};

/* The state for one reading of a source. Starts zeroed but for the first two fields. */
struct condition_pass {
	struct conditions *conditions;
	struct source *source;
	bool has_looked_ahead;
	struct bytes refused;		/* then, a bit for each call by its number */
};

/* These are as recorded_expr_check() and recorded_expr_finish(), for all the conditions. */
void conditions_check(struct conditions *conditions, struct source *source);
void conditions_finish(struct conditions *conditions);

/* Returns FUNC of the first condition on @symbol, or NULL if there is none. */
const char *conditions_match(const struct conditions *conditions, const struct symbol *symbol);

/* Tests an ENTRY, or the CALL with this @number. */
bool conditions_hold(struct condition_pass *pass, const struct kft_event *entry, u64 number);

void conditions_free(struct conditions *conditions);

#endif /* CALLS_CONDITIONS_H */
