/* SPDX-License-Identifier: GPL-2.0 */
/* Errors and warnings, on standard error. */
#ifndef BASE_MESSAGE_H
#define BASE_MESSAGE_H

#include "kmod/lib/portable.h"

#define EXIT_USAGE	2

/* Starts a further line of a message, under the text of the first. */
#define MORE		"\n         "

/*
 * Prints a message and returns -1. A function that returns -1 or NULL has said
 * why; one that returns a negative errno has printed nothing.
 */
__printf(1, 2) int complain(const char *format, ...);

/* A line on a terminal that the next message, or the next such line, replaces. NULL erases it. */
void message_transient(const char *line);

/* Untrusted text, escaped and shortened for a message. Valid until the next call. */
const char *shown(const char *text);

/* Turns every byte of @text that is not printable ASCII into '?', and returns it. */
char *printable(char *text);

static inline const char *plural(u64 count)
{
	return count == 1 ? "" : "s";
}

#endif /* BASE_MESSAGE_H */
