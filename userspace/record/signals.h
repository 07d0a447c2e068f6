/* SPDX-License-Identifier: GPL-2.0 */
/* Catches the signals that end a trace cleanly, and forwards them to the traced command. */
#ifndef RECORD_SIGNALS_H
#define RECORD_SIGNALS_H

#include "record/child.h"

/* Call this after child_fork(), if there is a command. */
void signals_catch(const struct child *child);

/* The latest signal that asked for the end, or 0. */
int signals_received(void);

/* Sets the output pipe or terminal, or -1. A second signal makes writes to it fail, not hang. */
void signals_set_output(int fd);

/* Forwards the last signal to the command, unless the command has had it already. */
void signals_forward(const struct child *child);

/* Waits for a command that outlives the trace. After a signal, it waits for two seconds at most. */
void signals_wait_for(struct child *child);

#endif /* RECORD_SIGNALS_H */
