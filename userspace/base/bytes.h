/* SPDX-License-Identifier: GPL-2.0 */
/* A buffer of bytes that grows as it is filled. */
#ifndef BASE_BYTES_H
#define BASE_BYTES_H

#include "kmod/lib/portable.h"

/* Starts zeroed. */
struct bytes {
	u8 *data;
	size_t size;
	size_t room;
};

/* Makes room for @more bytes, and returns where they go. The caller adds them to @size. */
u8 *bytes_reserve(struct bytes *bytes, size_t more);

void bytes_add(struct bytes *bytes, const void *data, size_t size);

/* Appends text. A terminator follows it, but is not counted in @size. */
__printf(2, 3) void bytes_printf(struct bytes *bytes, const char *format, ...);

void bytes_free(struct bytes *bytes);

#endif /* BASE_BYTES_H */
