/* SPDX-License-Identifier: GPL-2.0 */
/* Which results are errors, and what they are called. */
#ifndef CALLS_CONVENTIONS_H
#define CALLS_CONVENTIONS_H

#include "calls/codes.h"
#include "trace/source.h"

enum result_kind {
	RESULT_UNRECORDED,
	RESULT_NEUTRAL,		/* it tells nothing, as that of a void function */
	RESULT_SUCCESS,
	RESULT_ERROR,
};

struct result {
	enum result_kind kind;
	bool guessed;		/* from the register, for want of a type */
	bool empty;		/* NULL or false: no error, but it can pass one on */
	bool is_errno;
	u64 number;
	char name[136];		/* of an error; printable */
};

/* Zeroed, it knows errno, ERR_PTR and NV_STATUS. */
struct conventions {
	struct convention *declared;
	size_t count;
	struct codes codes;
	bool unnamed_status;	/* an NV_STATUS was not among @codes */
};

/* Takes the text of the file @path, and overwrites it. Returns 0 or -1. */
int conventions_parse(struct conventions *conventions, const char *path, char *text);

void conventions_judge(struct conventions *conventions, struct source *source,
		       const struct kft_event *exit, struct result *result);

void conventions_free(struct conventions *conventions);

#endif /* CALLS_CONVENTIONS_H */
