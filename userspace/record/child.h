/* SPDX-License-Identifier: GPL-2.0 */
/* The traced command. It is forked first and started later, so that a task rule can name it. */
#ifndef RECORD_CHILD_H
#define RECORD_CHILD_H

#include <sys/types.h>

#include "kmod/lib/portable.h"
#include "record/user.h"

/* A zeroed struct stands for no command, and counts as one that has exited. */
struct child {
	pid_t pid;		/* 0 once it has exited */
	int socket;		/* to the child until it has started; else 0 */
	int status;		/* as a shell gives it */
	const char *name;

	/* The caller sets these before child_fork(), and frees them. */
	bool own_session;	/* the terminal's signals then miss it */
	struct user user;
	char *nvtx_library;	/* for --nvtx, or NULL */
};

/*
 * Call this before creating threads, catching signals or changing limits, which it would inherit.
 */
int child_fork(struct child *child, char *const *argv);

/* Lets the child exec. If that fails, the child has exited with the status 126 or 127. */
int child_start(struct child *child);

/* Ends a child that has not started. */
void child_cancel(struct child *child);

/* Reaps the child if it has exited, without waiting. */
bool child_is_over(struct child *child);

#endif /* RECORD_CHILD_H */
