/* SPDX-License-Identifier: GPL-2.0 */
/* Works out once for each function which fields its events have, and how each is compared. */
#ifndef CALLS_DIFF_PLAN_H
#define CALLS_DIFF_PLAN_H

#include "calls/diff_values.h"

/* Why a number is expected to change from run to run. */
enum guess {
	GUESS_NONE,
	GUESS_ADDRESS,		/* only errnos and small numbers, such as registers, are compared */
	GUESS_NONZERO,		/* a page frame, or the time that is left: only 0 and errnos are */
	GUESS_VARIES,		/* a time, a pid, a CPU or a hash: only errnos are compared */
	GUESS_REFUSED,		/* it is compared as it is, by its name or by the user's wish */
};

enum leaf_kind { LEAF_NUMBER, LEAF_POINTER, LEAF_TEXT, LEAF_REGISTER };

/* One scalar or one string in the values of an event. */
struct leaf {
	enum leaf_kind kind;
	enum guess guess;
	u32 name;
	u32 owner;		/* the number of its slot, extra value, register or field */
	u32 bit_offset;
	u32 width;		/* in bits, or for a text the most bytes */
	bool is_signed;
	bool in_union;
	const struct type *type;
	struct guessed *guessed;
};

/* The leaves of a binding or a tracepoint: those of slots, then of extras, then the rest. */
struct plan {
	struct leaf *leaves;
	size_t count, slots_end, extras_end;
	bool result_ignored;
};

/* One of @binding and @tracepoint is NULL. This also makes room in @values->items. */
const struct plan *diff_plan(struct diff_values *values, const struct binding *binding,
			     const struct tracepoint *tracepoint);

/* The rest is in diff_guesses.c. */

/* Guesses from the typedefs and the name of @type, for the value @name. */
enum guess guess_by_type(const struct type *type, const char *name);

/*
 * Guesses from the name of a number of @size bytes, or of the function that returns it.
 * @after_file says that an earlier value names a file or a function, as __FILE__ does.
 */
enum guess guess_by_name(const char *name, u64 size, bool is_result, bool after_file);

#endif /* CALLS_DIFF_PLAN_H */
