/* SPDX-License-Identifier: GPL-2.0 */
/* The functions of one or more recordings, each once, whatever addresses it had. */
#ifndef CALLS_FUNCS_H
#define CALLS_FUNCS_H

#include "base/histogram.h"
#include "trace/source.h"

struct edge;

/* The strings are printable ASCII with no quote or backslash, but may hold <, & or ;. */
struct func {
	char *name;		/* a hex address if no symbol held it */
	char *module;		/* NULL for the kernel itself and for such an address */
	char *label;		/* @name, with " [module]" or "#2" where another has it too */
	char *build_id;		/* of its image when it was first seen, or NULL */
	u64 address;		/* likewise */
	u64 size;
	bool cold;		/* those two are of its cold part, since no more of it is known */
	bool is_gap_mark;	/* it is no function: it has no calls, and its self time is lost */
	size_t index;		/* in funcs.all */

	/* What paths_read() adds up. */
	u64 calls;		/* 0 if it is known only as a caller */
	u64 total_ns;		/* a call inside another of the same function adds nothing */
	u64 self_ns;
	struct histogram durations;	/* of the calls that returned; if none did, show no time */
	struct edge *callers;	/* through next_caller */
	struct edge *callees;	/* through next_callee */

	struct func *same_hash;	/* the next with the same hash of @name */
	u64 bound;		/* the last image in which a symbol was taken for it */
};

/* Starts zeroed. */
struct funcs {
	struct func **all;	/* in order of appearance */
	size_t count;
	struct map by_name;
	struct map by_symbol;	/* this and the next are for the current source */
	struct map by_address;
	struct func *gap_mark;
	u64 sources;
};

/*
 * The function of @symbol, which may be NULL, or else of @address. A cold part
 * that could be of several functions counts as one more of their name.
 */
struct func *funcs_get(struct funcs *funcs, const struct symbol *symbol, u64 address);

/* What stands for every gap mark; see calls/calls.h. */
struct func *funcs_gap_mark(struct funcs *funcs);

/* Whether @func has times to show. */
static inline bool func_is_timed(const struct func *func)
{
	return func->durations.count || (func->is_gap_mark && func->total_ns);
}

/* Ends a source: forgets its symbols, and gives every function its label. */
void funcs_end_source(struct funcs *funcs);

void funcs_free(struct funcs *funcs);

#endif /* CALLS_FUNCS_H */
