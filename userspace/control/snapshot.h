/* SPDX-License-Identifier: GPL-2.0 */
/* Reads what the ring holds now, as a source or into a recording, without consuming it. */
#ifndef CONTROL_SNAPSHOT_H
#define CONTROL_SNAPSHOT_H

#include "file/recording.h"
#include "trace/source.h"

/* @typedb must outlast the source. */
struct source *snapshot_open(struct typedb *typedb);

/* Adds the ring's blocks and the open calls to a recording that has begun. */
int snapshot_add(struct recording *recording);

/* Makes @recording leave out the calls that are open now, which an earlier trace has seen begin. */
int snapshot_skip_open_calls(struct recording *recording);

/* Adds only the open calls. Recording must have stopped. */
int snapshot_add_open_calls(struct recording *recording);

/*
 * Saves the ring as a recording. @argv is this program's, from the verb on. @ioctls is as for
 * recording_add_ioctls().
 */
int snapshot_save(const char *path, char *const *argv, struct typedb *typedb, const char *ioctls);

/* The same, into a file that is open and stays so. */
int snapshot_write(const struct output *output, char *const *argv, struct typedb *typedb,
		   const char *ioctls);

#endif /* CONTROL_SNAPSHOT_H */
