/* SPDX-License-Identifier: GPL-2.0 */
/* Formatting for the per-event path. Each function returns the end of what it put. */
#ifndef BASE_FORMAT_H
#define BASE_FORMAT_H

#include "kmod/lib/portable.h"

/* Room for any number. A function may scribble on the part that it does not use. */
#define NUMBER_MAX	24

static inline char *put_bytes(char *at, const void *data, size_t size)
{
	memcpy(at, data, size);
	return at + size;
}

/* For a literal, the compiler knows the length. */
static inline char *put_string(char *at, const char *text)
{
	return put_bytes(at, text, strlen(text));
}

/* As "%*llu" or "%0*llu" does, by @pad. */
char *put_padded(char *at, u64 value, unsigned int width, char pad);

static inline char *put_decimal(char *at, u64 value)
{
	return put_padded(at, value, 0, ' ');
}

/* As "0x%llx" does. */
char *put_hex(char *at, u64 value);

#endif /* BASE_FORMAT_H */
