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

/* Like complain(), but each text is printed only once. Only one thread may use it at a time. */
__printf(1, 2) int complain_once(const char *format, ...);

/* While this is on, complain() prints nothing. No other thread may be running. */
void messages_mute(bool on);

/* Shows a line of progress, which the next message or such line replaces. NULL erases it. */
void message_transient(const char *line);

/* Returns untrusted text, escaped and shortened for a message. It is valid until the next call. */
const char *shown(const char *text);

/* Returns @text as one word for a command in a message, quoted if need be. The caller frees it. */
char *shell_word(const char *text);

/* Turns every byte of @text that is not printable ASCII into '?', and returns it. */
char *printable(char *text);

/* Returns @c, or '?' if it would need escaping in a terminal or in a quoted string. */
static inline char plain_char(char c)
{
	return (u8)c < ' ' || (u8)c > '~' || c == '"' || c == '\\' ? '?' : c;
}

/* Applies plain_char() to all of @name, and returns it. */
char *make_plain(char *name);

static inline const char *plural(u64 count)
{
	return count == 1 ? "" : "s";
}

#endif /* BASE_MESSAGE_H */
