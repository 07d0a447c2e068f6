/* SPDX-License-Identifier: GPL-2.0 */
/* A run of bytes that grows. */
#ifndef BASE_BYTES_H
#define BASE_BYTES_H

#include "kmod/lib/portable.h"

/* Starts zeroed. */
struct bytes {
	u8 *data;
	size_t size;
	size_t room;
};

/* Makes room for @more bytes, and returns where they go. It does not count them. */
u8 *bytes_reserve(struct bytes *bytes, size_t more);

void bytes_add(struct bytes *bytes, const void *data, size_t size);

/* The terminator is there, but is not counted. */
__printf(2, 3) void bytes_printf(struct bytes *bytes, const char *format, ...);

void bytes_free(struct bytes *bytes);

#endif /* BASE_BYTES_H */
