/* SPDX-License-Identifier: GPL-2.0 */
/* The functions of one or more recordings. Each is listed once, even if its address changed. */
#ifndef CALLS_FUNCS_H
#define CALLS_FUNCS_H

#include "calls/sums.h"

struct edge;

/* The strings are printable ASCII with no quote or backslash, but may hold <, & or ;. */
struct func {
	char *name;		/* a hex address if no symbol held it */
	char *module;		/* NULL for the kernel itself and for such an address */
	char *label;		/* @name, with " [module]" or "#2" if the name is shared */
	char *build_id;		/* that of its image when it was first seen, or NULL */
	u64 address;		/* this and @size are also as first seen */
	u64 size;
	bool cold;		/* @address and @size are those of its cold part */
	bool is_gap_mark;	/* it stands for gap marks; its self time is the time lost */
	bool is_user;		/* it is in user space, and @module is its file */
	size_t index;		/* in funcs.all */

	/* paths_read() fills in these. */
	union {
		struct call_sums sums;
		struct {
			CALL_SUMS;
		};
	};
	struct map groups;	/* its calls by value; see calls/groups.h */
	bool is_root;		/* a call of it that returned has begun a request */
	struct edge *callers;	/* a list, linked by next_caller */
	struct edge *callees;	/* a list, linked by next_callee */

	struct func *same_hash;	/* the next function with the same hash of @name */
	u64 bound;		/* the last source and image that had a symbol for it */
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
 * Returns the function of @symbol, or that of @address if @symbol is NULL. A cold part that could
 * belong to several functions counts as one more function of their name.
 */
struct func *funcs_get(struct funcs *funcs, const struct symbol *symbol, u64 address);

/* Returns the function that @event is about. */
static inline struct func *funcs_of_event(struct funcs *funcs, struct source *source,
					  const struct kft_event *event)
{
	return funcs_get(funcs, source_func(source, event), event->func);
}

/* Returns the function of a user stack's @frame, or for NULL one that stands for missing frames. */
struct func *funcs_of_user_frame(struct funcs *funcs, const struct user_frame *frame);

/* Returns the one function that stands for all gap marks; see calls/calls.h. */
struct func *funcs_gap_mark(struct funcs *funcs);

/* Whether @func has times to show. */
static inline bool func_is_timed(const struct func *func)
{
	return func->durations.count || (func->is_gap_mark && func->total_ns);
}

/* Returns @name, with "#2" and so on if @nth is not 0, and with " [@module]" unless it is NULL. */
char *func_label(const char *name, unsigned int nth, const char *module);

/* Call this after each source. It forgets that source's symbols, and labels every function. */
void funcs_end_source(struct funcs *funcs);

void funcs_free(struct funcs *funcs);

#endif /* CALLS_FUNCS_H */
