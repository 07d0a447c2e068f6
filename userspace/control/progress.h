/* SPDX-License-Identifier: GPL-2.0 */
/* A line of progress on standard error, if that is a terminal. */
#ifndef CONTROL_PROGRESS_H
#define CONTROL_PROGRESS_H

#include "kmod/lib/portable.h"

/* The line stays until the next message, or until message_transient(NULL) erases it. */
__printf(1, 2) void progress_show(const char *format, ...);

#endif /* CONTROL_PROGRESS_H */
