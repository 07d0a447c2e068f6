/* SPDX-License-Identifier: GPL-2.0 */
/* Error conventions: which return values mean failure, and what each error is called. */
#ifndef CALLS_CONVENTIONS_H
#define CALLS_CONVENTIONS_H

#include "trace/source.h"

enum failing { FAILS_NONZERO, FAILS_ZERO, FAILS_NEGATIVE, FAILS_NEVER };

/* Says how the functions with a certain name or return type report errors. */
struct convention {
	bool by_function;	/* @glob matches the function's name, and not that of its type */
	char *glob;
	enum failing failing;
	char *names;		/* a glob for the names of its error codes, or NULL */

	/* Only a built-in convention has these. */
	u32 first_warning;	/* codes from this one up are warnings; 0 if there are none */
	const char *header;	/* a glob for the installed header that names the codes */
	const char *macro;	/* that header defines a code as MACRO(NAME, VALUE, ...) */
};

/* The conventions of 32-bit status types that need no declaration. A NULL @glob ends the table. */
extern const struct convention builtin_conventions[];

/* The name and value of an error code, as found in a C header. */
struct code_name {
	char *name;
	u64 value;
};

struct codes {
	struct code_name *all;
	size_t count;
};

/* When zeroed, this knows negative errnos, ERR_PTR() and the built-in conventions. */
struct conventions {
	struct convention *declared;
	size_t count;
	struct codes codes;
	const struct convention *unnamed;	/* a built-in one with an error not in @codes */
};

enum result_kind {
	RESULT_UNRECORDED,
	RESULT_NEUTRAL,		/* neither success nor failure, as for a void function */
	RESULT_SUCCESS,
	RESULT_ERROR,
};

/* What the return value of one call means. */
struct result {
	enum result_kind kind;
	bool guessed;		/* the type is unknown, so only the register was looked at */
	bool empty;		/* NULL or false, which is no error but may pass one on */
	bool is_errno;
	u64 number;
	char name[136];		/* the printable name of an error */
};

/* Adds the conventions in @text, which was read from @path and is overwritten. Returns 0 or -1. */
int conventions_parse(struct conventions *conventions, const char *path, char *text);

/* Works out what the return value of @exit means. */
void conventions_classify(struct conventions *conventions, struct source *source,
			  const struct kft_event *exit, struct result *result);

void conventions_free(struct conventions *conventions);

/*
 * If a built-in convention covers the return type @type, returns a condition in the module's
 * syntax that holds when a call fails. The caller frees it. Otherwise returns NULL.
 */
char *builtin_error_condition(const struct type *type);

/* Adds the codes that a C header gives with #define, enum or a built-in @macro. Changes @text. */
void codes_parse(struct codes *codes, char *text);

/* Returns the first name that matches @glob and has @value in its low @size bytes, or NULL. */
const char *codes_name(const struct codes *codes, const char *glob, u64 value, u64 size);

#endif /* CALLS_CONVENTIONS_H */
