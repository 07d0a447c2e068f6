/* SPDX-License-Identifier: GPL-2.0 */
/* One run of "record": sets the module up, streams to a file, and puts everything back. */
#ifndef RECORD_RECORDER_H
#define RECORD_RECORDER_H

#include "record/session.h"

struct record_plan {
	struct session session;
	struct typedb *typedb;	/* it searches the session's debug info paths first */
	const char *path;
	const char *ioctls;	/* as for recording_add_ioctls() */
	char *const *argv;	/* this program's, from the verb on */
};

/* Returns the exit status. */
int recorder_run(struct record_plan *plan);

#endif /* RECORD_RECORDER_H */
