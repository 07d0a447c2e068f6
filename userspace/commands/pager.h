/* SPDX-License-Identifier: GPL-2.0 */
/* Sends long output through a pager, when it goes to a terminal. */
#ifndef COMMANDS_PAGER_H
#define COMMANDS_PAGER_H

#include <sys/types.h>

#include "base/writer.h"

/* Whether @fd is a terminal that has colours, and the user has not turned them off. */
bool terminal_has_colour(int fd);

/* Sends @out through the user's pager if it is a terminal. Returns the pager's pid, or 0. */
pid_t pager_start(struct writer *out);

/* Waits until the user has left the pager. */
void pager_finish(pid_t pager, struct writer *out);

#endif /* COMMANDS_PAGER_H */
