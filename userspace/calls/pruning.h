/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Applies a reader's -n, --if and --max-graph-depth. The calls that the module would not have
 * recorded are taken out of the source's events, and their callees move up in their place. Every
 * view then shows what it would have shown of such a recording.
 *
 * Calls and requests keep their numbers. The @count of a CALL says how many were taken out before
 * it, and a call that would take a request with it stays, with a flag that deselects it.
 */
#ifndef CALLS_PRUNING_H
#define CALLS_PRUNING_H

#include "calls/conditions.h"
#include "symbols/patterns.h"

/* In the @call of a CALL or an ENTRY, beside the KFT_CALL_* bits. */
#define CALL_PRUNED		0x8000	/* it is not selected */
#define CALL_REFUSED_ROOT	0x4000	/* nor is anything beneath it, up to the next flag */
#define CALL_ADMITTED_ROOT	0x2000

/* Starts zeroed. */
struct pruning {
	struct pattern_list notrace;
	struct pattern_list conditional;	/* the functions of @conditions */
	struct conditions conditions;
	u64 max_depth;				/* 0 for none */
	bool only_marks;			/* every call stays, with that flag if need be */
	bool dropped_root;			/* @notrace has matched an outermost root */
	const char *no_root;			/* FUNC of a failed condition, if it is no root */
	bool kept_others;			/* calls of functions without a condition */
};

/*
 * Filters the rest of @source. If @roots has no pattern, the roots are those with which it was
 * recorded. Both arguments must last until its events have been read.
 */
void pruning_apply(struct pruning *pruning, const struct pattern_list *roots,
		   struct source *source);

void pruning_free(struct pruning *pruning);

#endif /* CALLS_PRUNING_H */
