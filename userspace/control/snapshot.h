/* SPDX-License-Identifier: GPL-2.0 */
/* What the ring holds now. Reading it consumes nothing. */
#ifndef CONTROL_SNAPSHOT_H
#define CONTROL_SNAPSHOT_H

#include "file/recording.h"
#include "trace/source.h"

/* @typedb must outlast the source. */
struct source *snapshot_open(struct typedb *typedb);

/* Adds its blocks to a recording that has begun. */
int snapshot_add(struct recording *recording);

/* Writes it as a recording. @argv is this program's, from the verb on. */
int snapshot_save(const char *path, char *const *argv, struct typedb *typedb);

#endif /* CONTROL_SNAPSHOT_H */
