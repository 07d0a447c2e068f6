/* SPDX-License-Identifier: GPL-2.0 */
/* Lists the values and finds the constants that an expression on one function's calls can name. */
#ifndef TRACE_RECORDED_SCOPE_H
#define TRACE_RECORDED_SCOPE_H

#include "expr/known.h"
#include "trace/recorded_program.h"

/* Starts zeroed but for the last four fields. */
struct recorded_scope {
	struct known known;		/* first, so that its callback can cast to this struct */
	struct input inputs[KNOWN_MAX];	/* one for each known value */
	struct pool pool;
	struct source *source;
	const struct symbol *function;
	const struct signature *signature;	/* NULL if unknown */
	bool entry_suffices;	/* what --out has fetched counts only beside $retval */
};

/* Lists what calls with these bindings have. @exit may be NULL. */
void recorded_scope_bind(struct recorded_scope *scope, const struct binding *entry,
			 const struct binding *exit, const char *text);

/* Whether @text has $retval beside a value of --arg, for which one of --out would then stand. */
bool recorded_exit_may_hide(const struct binding *entry, const char *text);

/* Lists what the calls may have: each fetched value of the trace that @text seems to mention. */
void recorded_scope_guess(struct recorded_scope *scope, const char *text);

#endif /* TRACE_RECORDED_SCOPE_H */
