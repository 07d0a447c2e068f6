// SPDX-License-Identifier: GPL-2.0
#include "base/bytes.h"
#include "base/memory.h"

u8 *bytes_reserve(struct bytes *bytes, size_t more)
{
	if (bytes->size + more >= bytes->room) {
		bytes->room = 2 * bytes->size + more + 1;
		bytes->data = xrealloc(bytes->data, bytes->room, 1);
	}
	return bytes->data + bytes->size;
}

void bytes_add(struct bytes *bytes, const void *data, size_t size)
{
	if (size)
		memcpy(bytes_reserve(bytes, size), data, size);
	bytes->size += size;
}

void bytes_printf(struct bytes *bytes, const char *format, ...)
{
	va_list args;
	size_t size;

	va_start(args, format);
	size = (size_t)vsnprintf(NULL, 0, format, args);
	va_end(args);
	va_start(args, format);
	vsnprintf((char *)bytes_reserve(bytes, size + 1), size + 1, format, args);
	va_end(args);
	bytes->size += size;
}

void bytes_free(struct bytes *bytes)
{
	free(bytes->data);
	*bytes = (struct bytes){ 0 };
}
