// SPDX-License-Identifier: GPL-2.0
#include "base/file.h"
#include "base/memory.h"
#include "base/message.h"
#include "base/writer.h"

struct writer *writer_open(int fd)
{
	struct writer *writer = xcalloc(1, sizeof(*writer));

	writer->fd = fd;
	return writer;
}

struct writer *writer_open_sink(void (*sink)(void *context, const char *data, size_t size),
				void *context)
{
	struct writer *writer = writer_open(-1);

	writer->sink = sink;
	writer->context = context;
	return writer;
}

static void deliver(struct writer *writer, const char *data, size_t size)
{
	if (writer->sink)
		writer->sink(writer->context, data, size);
	else if (!writer->error)
		writer->error = write_all(writer->fd, data, size);
}

void writer_flush(struct writer *writer)
{
	if (writer->used)
		deliver(writer, writer->data, writer->used);
	writer->used = 0;
}

int writer_close(struct writer *writer)
{
	int err;

	writer_flush(writer);
	err = writer->error;
	free(writer);
	return err ? complain("cannot write the output: %s", strerror(-err)) : 0;
}

void writer_bytes(struct writer *writer, const char *data, size_t size)
{
	if (size >= WRITER_SIZE) {
		writer_flush(writer);
		deliver(writer, data, size);
		return;
	}
	while (size) {
		size_t part = size < WRITER_PIECE ? size : WRITER_PIECE;

		writer_end(writer, put_bytes(writer_begin(writer), data, part));
		data += part;
		size -= part;
	}
}

void writer_printf(struct writer *writer, const char *format, ...)
{
	va_list args;
	char *text;
	int size;

	va_start(args, format);
	size = vasprintf(&text, format, args);
	va_end(args);
	if (size < 0) {
		writer->error = -ENOMEM;
		return;
	}
	writer_bytes(writer, text, (size_t)size);
	free(text);
}
