/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Buffered output. Every put_*() function checks that the buffer has room, and
 * flushes it if not. They are much faster than writer_printf(), so use them for
 * anything that is printed once for each event.
 */
#ifndef BASE_WRITER_H
#define BASE_WRITER_H

#include "base/bytes.h"

#define WRITER_SIZE	(128 * 1024)
#define SPACES_AT_ONCE	32

/* The size of a buffer that holds any number as text. */
#define NUMBER_MAX	24

typedef void writer_sink_fn(void *context, const char *data, size_t size);

struct writer {
	char *data, *at, *end;	/* the buffer, which is filled up to @at */
	u64 flushed;		/* how many bytes have left the buffer */
	int fd;
	writer_sink_fn *sink;	/* if set, it gets the output in place of @fd */
	void *context;
	int error;		/* the first failure, a negative errno; later output is dropped */
};

struct writer *writer_open(int fd);
struct writer *writer_open_sink(writer_sink_fn *sink, void *context);

/* Opens a writer that appends to @bytes whenever it is flushed. */
struct writer *writer_open_bytes(struct bytes *bytes);

void writer_flush(struct writer *out);

/* Flushes and frees the writer, and reports any failed write. The descriptor stays open. */
int writer_close(struct writer *out);

/* Makes a writer that fills @buffer and needs no closing. Overflow sets its error to -ENOSPC. */
static inline struct writer writer_on(char *buffer, size_t size)
{
	return (struct writer){ .data = buffer, .at = buffer, .end = buffer + size, .fd = -1 };
}

/* Returns how many bytes have been written so far. */
static inline u64 writer_offset(const struct writer *out)
{
	return out->flushed + (u64)(out->at - out->data);
}

/* Whether @size bytes fit in the buffer, as they nearly always do. */
#define writer_fits(out, size)	__builtin_expect((size_t)((out)->end - (out)->at) >= (size), 1)

/* These are the slow paths of writer_reserve() and put_bytes(). */
char *writer_make_room(struct writer *out, size_t size);
void writer_overflow(struct writer *out, const void *data, size_t size);

/* Returns a place for a few bytes. The caller moves @out->at past those that it fills. */
static inline char *writer_reserve(struct writer *out, size_t size)
{
	return writer_fits(out, size) ? out->at : writer_make_room(out, size);
}

static inline void put_bytes(struct writer *out, const void *data, size_t size)
{
	char *at = out->at;

	if (!writer_fits(out, size)) {
		writer_overflow(out, data, size);
		return;
	}
	out->at = at + size;
	memcpy(at, data, size);
}

static inline void put_char(struct writer *out, char c)
{
	char *at = writer_reserve(out, 1);

	out->at = at + 1;
	*at = c;
}

static inline void put_string(struct writer *out, const char *text)
{
	put_bytes(out, text, strlen(text));
}

static inline void put_spaces(struct writer *out, size_t count)
{
	/* A memset() of a constant size needs no call. */
	for (size_t part; count; count -= part) {
		char *at = memset(writer_reserve(out, SPACES_AT_ONCE), ' ', SPACES_AT_ONCE);

		part = count < SPACES_AT_ONCE ? count : SPACES_AT_ONCE;
		out->at = at + part;
	}
}

/* These need NUMBER_MAX bytes at @at, may scribble on all of them, and return the number's end. */
char *format_decimal(char *at, u64 value);
char *format_hex(char *at, u64 value);

/* Prints as "%*llu" or "%0*llu" does, depending on @pad. @width is at most NUMBER_MAX. */
void put_padded(struct writer *out, u64 value, unsigned int width, char pad);

static inline void put_decimal(struct writer *out, u64 value)
{
	out->at = format_decimal(writer_reserve(out, NUMBER_MAX), value);
}

/* Prints as "0x%llx" does. */
static inline void put_hex(struct writer *out, u64 value)
{
	out->at = format_hex(writer_reserve(out, NUMBER_MAX), value);
}

/* Prints as "%03u" does. @value is below 1000. */
static inline void put_three_digits(struct writer *out, u32 value)
{
	char *at = writer_reserve(out, 3);

	out->at = at + 3;
	at[0] = (char)('0' + value / 100);
	at[1] = (char)('0' + value / 10 % 10);
	at[2] = (char)('0' + value % 10);
}

/* Prints untrusted bytes as kft_escape() does. */
void put_escaped(struct writer *out, const char *text, size_t size, char quote);

/* For each ASCII character, the text that stands for it in some markup, or NULL to keep it. */
struct replacements {
	const char *of[128];
};

void put_replaced(struct writer *out, const char *text, size_t size, const struct replacements *by);

__printf(2, 0) void writer_vprintf(struct writer *out, const char *format, va_list args);
__printf(2, 3) void writer_printf(struct writer *out, const char *format, ...);

#endif /* BASE_WRITER_H */
