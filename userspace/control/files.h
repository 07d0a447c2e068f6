/* SPDX-License-Identifier: GPL-2.0 */
/* Reads and writes the module's files in debugfs. A name is relative, such as "options/stack". */
#ifndef CONTROL_FILES_H
#define CONTROL_FILES_H

#include "kmod/lib/portable.h"

/* Checks that debugfs can be used: we are root, it is mounted, and there is no lockdown. */
int control_allowed(void);

/* Does control_allowed(), and checks that ftrace is enabled. */
int control_can_trace(void);

/* Does control_allowed(), and checks that the module is loaded, as the calls below need. */
int control_ready(void);

/* The caller frees the result of these two. */
char *control_path(const char *name);
char *control_read(const char *name);

/* Whether the module has this file. An older module lacks some. */
bool control_has(const char *name);

/* Returns the file's first character, 0 if it is empty, or -1 after a message. */
int control_peek(const char *name);

/* Writes @question to an open names/at or names/matching. The caller frees the answer. */
char *control_ask(int fd, const char *question);

int control_open(const char *name, int flags);

/*
 * Replaces the file's contents. If the module refuses, the reason in its error log is reported. Set
 * @staged for a list of rules, which takes effect at fsync() and not at write().
 */
int control_write(const char *name, const char *text, bool staged);

/* Adds lines to a list. */
int control_append(const char *name, const char *text);

/* Returns the newest entry of the error log @log without its time, to be freed; or NULL. */
char *error_log_last(const char *log);

#endif /* CONTROL_FILES_H */
