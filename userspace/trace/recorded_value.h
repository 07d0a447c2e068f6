/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Evaluates a C expression or a condition on what a trace holds of a call. The language is that of
 * --arg and --if. An expression can use the parameters, arg1 or $arg1, $retval, whatever --arg and
 * --out have fetched, and $caller, $task, $comm, $pid, $tid and $cpu. views/values.h prints it.
 */
#ifndef TRACE_RECORDED_VALUE_H
#define TRACE_RECORDED_VALUE_H

#include "trace/bound_event.h"

/* FUNC:EXPR or FUNC:CONDITION. It can be used on one source after another. */
struct recorded_expr;

/*
 * @option begins each message, as in "--by". The others are the fields of a struct arg_spec:
 * @function is @pattern as the user typed it. All are copied. Nothing is compiled yet.
 */
struct recorded_expr *recorded_expr_new(const char *option, const struct kft_pattern *pattern,
					const char *function, const char *text);
struct recorded_expr *recorded_condition_new(const char *option, const struct kft_pattern *pattern,
					     const char *function, const char *text);
void recorded_expr_free(struct recorded_expr *expr);

/*
 * Must come before the first event of each source. Fails if no function of @source matches, or if
 * the expression can fit none. The message then names the option that would record the value.
 */
int recorded_expr_check(struct recorded_expr *expr, struct source *source);

/*
 * Comes after the last event. Warns of the calls that lacked the value, and fails if all did, which
 * recorded_expr_check() cannot always foresee.
 */
int recorded_expr_finish(struct recorded_expr *expr);

/* Forgets the calls that were counted for recorded_expr_finish(). */
void recorded_expr_rewind(struct recorded_expr *expr);

enum recorded_result {
	RECORDED_OTHER,		/* FUNC does not match this call */
	RECORDED_VALUE,		/* there is a value, though it may be <fault> */
	RECORDED_AT_EXIT,	/* the value needs the exit, and none was given */
	RECORDED_MISSING,	/* this call lacks it; recorded_expr_finish() will say so */
};

/* The fields down to @size are the key, which the functions below hash and compare. */
struct recorded_value {
	enum value_state state;		/* VALUE_KNOWN, VALUE_FAULT or VALUE_IO */
	enum { RECORDED_NUMBER, RECORDED_TEXT, RECORDED_BYTES } kind;
	bool cut;			/* there was more than @data */
	u64 number;			/* extended to 64 bits by its type; else 0 */
	const u8 *data;			/* text without a terminator, or a struct or an array */
	size_t size;

	bool is_signed;
	bool is_name;			/* of a function or a task; it gets no quotes */
	const struct type *type;
	const struct kft_event *event;	/* the entry or exit that it is printed from */
	const struct bound_slot *slot;	/* set if it is all of a parameter or of the result */
	const struct extra *extra;	/* set if it is all of a fetched value */
};

/*
 * Evaluates @expr on a call, given its ENTRY or CALL, and its EXIT or NULL. @value is set only for
 * RECORDED_VALUE. It is valid as long as both events are, and until @expr is used again.
 */
enum recorded_result recorded_expr_read(struct recorded_expr *expr, struct source *source,
					const struct kft_event *entry, const struct kft_event *exit,
					struct recorded_value *value);

/* The same for a condition. *@holds is set only for RECORDED_VALUE. */
enum recorded_result recorded_condition_test(struct recorded_expr *expr, struct source *source,
					     const struct kft_event *entry,
					     const struct kft_event *exit, bool *holds);

/* Whether @text names the caller, the task or the CPU, which every call has. */
bool recorded_name_is_context(const char *text);

/* Returns FUNC as the user typed it. */
const char *recorded_expr_function(const struct recorded_expr *expr);

/* Whether FUNC matches @symbol, which may be NULL. A name covers its compiler clones. */
bool recorded_expr_matches(const struct recorded_expr *expr, const struct symbol *symbol);

/*
 * Numbers are equal whatever their C types. Two unreadable values of one state are equal too, so
 * that they make one row; a user that pairs calls must test @state itself.
 */
u64 recorded_value_hash(const struct recorded_value *value);
bool recorded_values_equal(const struct recorded_value *a, const struct recorded_value *b);

/* Orders values for display: numbers, then text, then what is unreadable. */
int recorded_values_compare(const struct recorded_value *a, const struct recorded_value *b);

/*
 * Returns a copy that outlives the events. It can be printed until the source is closed, and
 * compared even after that.
 */
struct recorded_value *recorded_value_keep(const struct recorded_value *value);
void recorded_value_free(struct recorded_value *kept);

#endif /* TRACE_RECORDED_VALUE_H */
