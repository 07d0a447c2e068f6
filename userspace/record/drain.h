/* SPDX-License-Identifier: GPL-2.0 */
/* A thread that empties the rings into memory, so that a slow disk or compressor loses nothing. */
#ifndef RECORD_DRAIN_H
#define RECORD_DRAIN_H

#include "kmod/lib/portable.h"

struct drain;

/* Becomes the consumer of every ring. Nobody can clear or resize them from here on. */
struct drain *drain_start(void);

/* Call this once tracing is off. The thread then reads what is left, and ends. */
void drain_stop(struct drain *drain);

/*
 * Waits up to @wait_ms for blocks, which last until the next call. Returns their
 * size, 0 for none yet, or -1 once the thread has ended and all are taken.
 */
long drain_take(struct drain *drain, const u8 **blocks, unsigned int wait_ms);

/* Returns -1 if a ring could not be read. */
int drain_close(struct drain *drain);

#endif /* RECORD_DRAIN_H */
