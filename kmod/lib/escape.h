/* SPDX-License-Identifier: GPL-2.0 */
/* Makes untrusted bytes safe to show on one line of a terminal. */
#ifndef KFT_LIB_ESCAPE_H
#define KFT_LIB_ESCAPE_H

#include "portable.h"

/* Room for the escaped form of @size bytes. */
#define KFT_ESCAPED_SIZE(size)	(4 * (size) + 1)

/*
 * Copies printable ASCII and harmless UTF-8, doubles a backslash, and writes
 * any other byte, and @quote, as \xNN. Returns the length before the terminator.
 */
size_t kft_escape(char *out, const char *text, size_t size, char quote);

#endif /* KFT_LIB_ESCAPE_H */
