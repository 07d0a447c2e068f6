/* SPDX-License-Identifier: GPL-2.0 */
/* The module's files in debugfs, named as in "options/stack". */
#ifndef CONTROL_FILES_H
#define CONTROL_FILES_H

#include "kmod/lib/portable.h"

/* Checks what the files need besides the module: root, debugfs, no lockdown. */
int control_allowed(void);

/* Checks that too, and that function tracing is switched on. */
int control_can_trace(void);

/*
 * Checks what control_allowed() does, and that the module is loaded. It comes
 * before any call below.
 */
int control_ready(void);

/* The caller frees the result of these two. */
char *control_path(const char *name);
char *control_read(const char *name);

/* Returns the file's first character, 0 if it is empty, or -1 after a message. */
int control_peek(const char *name);

int control_open(const char *name, int flags);

/*
 * Replaces the file's contents. A refusal is reported in the module's words.
 * @staged is for the lists, which take effect at fsync() and not at write().
 */
int control_write(const char *name, const char *text, bool staged);

/* Adds lines to a list. */
int control_append(const char *name, const char *text);

/* Returns the newest entry of the error log @log without its time, to be freed; or NULL. */
char *error_log_last(const char *log);

#endif /* CONTROL_FILES_H */
