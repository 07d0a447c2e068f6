/* SPDX-License-Identifier: GPL-2.0 */
/* The status types that kftrace knows, such as blk_status_t: which values fail, and their names. */
#ifndef TRACE_STATUSES_H
#define TRACE_STATUSES_H

#include "types/type.h"

#define STATUS_NAME_MAX	136

/* A value with its name. If @until is set, that holds only from Linux @since to @until. */
struct status_code {
	u64 value;
	const char *name;
	u32 since, until;
};

struct status_type {
	const char *name;		/* of the typedef or the enum */
	const struct status_code *codes;	/* ended by a NULL name; an enum needs none */
	bool is_flags;			/* a value is several of @codes ORed together */

	/* A value is a failure if it has one of @failing_bits, or if its name is in @failures. */
	u64 failing_bits;
	u32 first_warning;		/* unless this is 0, values from here up are no failures */
	const char *failures;		/* this and the next are patterns for FNM_EXTMATCH */
	const char *routine;		/* the failures that a healthy system has too */

	/* These are for a type whose names are in a header of its driver. */
	const char *header;		/* a glob for the installed header */
	const char *macro;		/* it defines a code as MACRO(NAME, VALUE, ...) */
	const char *header_names;	/* a glob for the names in it */
};

/* A NULL name ends the table. */
extern const struct status_type status_types[];

/* Returns the row for @type or for a type that it is a typedef of, or NULL. @type may be NULL. */
const struct status_type *status_type_of(const struct type *type);

/*
 * Returns the name of @number in the status type @type, or NULL if that is not certain. @release is
 * the traced kernel's, as in "uname -r". The name may be put together in @buffer.
 */
const char *status_name(const struct type *type, u64 number, const char *release,
			char buffer[STATUS_NAME_MAX]);

/* Whether @number is a failure of the status type @type. */
bool status_fails(const struct type *type, u64 number);

/*
 * If @type is a status type that has failures, returns a condition in the module's syntax that
 * holds for them, which the caller frees. Otherwise returns NULL.
 */
char *status_condition(const struct type *type);

#endif /* TRACE_STATUSES_H */
