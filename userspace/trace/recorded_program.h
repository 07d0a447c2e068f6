/* SPDX-License-Identifier: GPL-2.0 */
/* Compiles an expression or a condition for the recorded calls of one function. */
#ifndef TRACE_RECORDED_PROGRAM_H
#define TRACE_RECORDED_PROGRAM_H

#include "kmod/lib/fetch_spec.h"
#include "trace/bound_event.h"

/* What the user has written. */
struct expr_text {
	char *option, *function, *text;
	bool is_condition;
};

/* Where a call's events hold one value that an expression can name. */
struct input {
	enum input_kind {
		INPUT_SLOT, INPUT_EXTRA, INPUT_REGISTER, INPUT_RETVAL,
		INPUT_CALLER, INPUT_TASK, INPUT_COMM, INPUT_PID, INPUT_TID, INPUT_CPU,
	} kind;
	bool at_exit;
	u8 number;			/* of a register, from 0 */
	u8 string;			/* the field with its text, or NO_FIELD */
	u8 retry;			/* the exit's field with a second try, or NO_FIELD */
	const struct type *type;
	const struct bound_slot *slot;
	const struct extra *extra;
};

/* It belongs to the binding of the entries that it reads. "$stackN" is the address of @inputs[N]. */
struct program {
	struct program *next;
	u64 owner;			/* the number of its struct recorded_expr */
	const struct binding *exit;	/* NULL if it is for calls whose exit is not given */
	bool entry_suffices;		/* it has compiled without the values of @exit */
	enum { PROGRAM_OTHER, PROGRAM_READY, PROGRAM_NEEDS_EXIT, PROGRAM_FAILED } state;
	const char *failure;		/* why it does not compile, as a message */

	struct input *inputs;
	struct kft_fetch_spec spec;	/* a condition's tests */

	/* An expression is all of an input, a part of one that is no number, or else @fetch. */
	const struct type *type;
	const struct input *whole, *part;
	u64 offset;
	const u8 *mask;			/* of a struct or an array: the bits that are no padding */
	struct kft_fetch fetch;
};

/* Fills in a zeroed @program but for its first four fields. What it points to is in @pool. */
void program_compile(struct program *program, struct pool *pool, const struct expr_text *text,
		     struct source *source, const struct binding *entry);

/*
 * Returns why @text cannot compile for @function, for the caller to free, or NULL if it may. No
 * event is needed, since any value of the trace is taken to be one of that function.
 */
char *program_foresee(const struct expr_text *text, struct source *source,
		      const struct symbol *function);

/* Returns the message for a @value of @text that the calls of @function lack. */
char *program_lacks(const struct expr_text *text, const char *function, const char *value);

#endif /* TRACE_RECORDED_PROGRAM_H */
