/* SPDX-License-Identifier: GPL-2.0 */
/* What the ring holds now, as a source. It consumes nothing. */
#ifndef CONTROL_SNAPSHOT_H
#define CONTROL_SNAPSHOT_H

#include "trace/source.h"

struct source *snapshot_open(void);

#endif /* CONTROL_SNAPSHOT_H */
