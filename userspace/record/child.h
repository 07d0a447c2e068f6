/* SPDX-License-Identifier: GPL-2.0 */
/* The command that a recording runs. It exists first and starts later, so that it can be named. */
#ifndef RECORD_CHILD_H
#define RECORD_CHILD_H

#include <sys/types.h>

#include "kmod/lib/portable.h"

/* Zeroed, it is no child, and counts as over. */
struct child {
	pid_t pid;		/* 0 once it is over */
	int socket;		/* to the child until it has started; else 0 */
	int status;		/* as a shell gives it */
	const char *name;
	bool own_session;	/* set before child_fork(); the terminal's signals then miss it */
};

/* Comes before any thread, signal handler or change of limits, which it must not inherit. */
int child_fork(struct child *child, char *const *argv);

/* On failure the child is over, with the status 126 or 127. */
int child_start(struct child *child);

/* Ends a child that has not started. */
void child_cancel(struct child *child);

/* Does not wait. */
bool child_is_over(struct child *child);

#endif /* RECORD_CHILD_H */
