/* SPDX-License-Identifier: GPL-2.0 */
/* The one buffer that results go through. */
#ifndef BASE_WRITER_H
#define BASE_WRITER_H

#include "base/format.h"

#define WRITER_SIZE	(128 * 1024)

/* What writer_begin() has room for: any one line of text, or any one part of a JSON object. */
#define WRITER_PIECE	(16 * 1024)

struct writer {
	int fd;
	void (*sink)(void *context, const char *data, size_t size);	/* in place of @fd */
	void *context;
	int error;		/* the first failure, a negative errno; later output is dropped */
	size_t used;
	char data[WRITER_SIZE];
};

struct writer *writer_open(int fd);
struct writer *writer_open_sink(void (*sink)(void *context, const char *data, size_t size),
				void *context);
void writer_flush(struct writer *writer);

/* Flushes and frees, and reports a failure of any write. The descriptor stays open. */
int writer_close(struct writer *writer);

/* A place for the put_*() functions. Pass their result to writer_end(). */
static inline char *writer_begin(struct writer *writer)
{
	if (writer->used > WRITER_SIZE - WRITER_PIECE)
		writer_flush(writer);
	return writer->data + writer->used;
}

static inline void writer_end(struct writer *writer, const char *end)
{
	writer->used = (size_t)(end - writer->data);
}

/* These take text of any length, and are not for the per-event path. */
void writer_bytes(struct writer *writer, const char *data, size_t size);
__printf(2, 3) void writer_printf(struct writer *writer, const char *format, ...);

#endif /* BASE_WRITER_H */
