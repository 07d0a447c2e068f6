/* SPDX-License-Identifier: GPL-2.0 */
/* Error conventions: which return values mean failure, and what each error is called. */
#ifndef CALLS_CONVENTIONS_H
#define CALLS_CONVENTIONS_H

#include "trace/source.h"
#include "trace/statuses.h"

enum failing { FAILS_NONZERO, FAILS_ZERO, FAILS_NEGATIVE, FAILS_NEVER };

/* A line of a conventions file: how the functions with a name or a return type report errors. */
struct convention {
	bool by_function;	/* @glob matches the function's name, and not that of its type */
	char *glob;
	enum failing failing;
	char *names;		/* a glob for the names of its error codes, or NULL */
};

/* The name and value of an error code, as found in a C header. */
struct code_name {
	char *name;
	u64 value;
};

struct codes {
	struct code_name *all;
	size_t count;
};

/* When zeroed, this knows negative errnos, ERR_PTR() and the types of trace/statuses.h. */
struct conventions {
	struct convention *declared;
	size_t count;
	struct codes codes;
	const struct status_type *unnamed;	/* one whose header should have named an error */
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
	bool untyped;		/* only the register was looked at */
	bool guessed;		/* that, or the error may be a plain number */
	bool dismissed;		/* it is in the range of errnos, but was taken for a plain number */
	bool empty;		/* NULL or false, which is no error but may pass one on */
	bool is_errno;
	bool is_status;		/* its type is in trace/statuses.h */
	bool routine;		/* an error that a healthy system has too, such as -ENOENT */
	u8 size;		/* of the type of @number, or 0 if that is unknown */
	u64 number;
	char name[STATUS_NAME_MAX];	/* the printable name of an error */
};

/* Adds the conventions in @text, which was read from @path and is overwritten. Returns 0 or -1. */
int conventions_parse(struct conventions *conventions, const char *path, char *text);

/* Works out what the return value of @exit means. */
void conventions_classify(struct conventions *conventions, struct source *source,
			  const struct kft_event *exit, struct result *result);

/*
 * Whether an argument is an error, which it then describes in @result. Only its @type can say so,
 * unless it is known to be an errno.
 */
bool conventions_classify_argument(struct conventions *conventions, struct source *source,
				   const struct type *type, u64 number, bool is_errno,
				   struct result *result);

void conventions_free(struct conventions *conventions);

/* Adds the codes that a C header gives with #define, enum or a status's macro. Changes @text. */
void codes_parse(struct codes *codes, char *text);

/* Returns the first name that matches @glob and has @value in its low @size bytes, or NULL. */
const char *codes_name(const struct codes *codes, const char *glob, u64 value, u64 size);

#endif /* CALLS_CONVENTIONS_H */
