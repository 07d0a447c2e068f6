/* SPDX-License-Identifier: GPL-2.0 */
/* The signals that end a trace in good order, and their way on to its command. */
#ifndef RECORD_SIGNALS_H
#define RECORD_SIGNALS_H

#include "record/child.h"

/* Comes after child_fork(), if there is a command. */
void signals_catch(const struct child *child);

/* The latest signal that asked for the end, or 0. */
int signals_stop(void);

/* Names a pipe or terminal that a second signal breaks, should writing to it hang; or -1. */
void signals_guard(int fd);

/* Sends the command the signal that it has not had yet, if any. */
void signals_pass(const struct child *child);

/* The command outlives the trace after --count or a failure, or if it ignores a signal. */
void signals_wait_for(struct child *child);

#endif /* RECORD_SIGNALS_H */
