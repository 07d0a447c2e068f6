// SPDX-License-Identifier: GPL-2.0
#include <assert.h>
#include <endian.h>

#include "base/file.h"
#include "base/memory.h"
#include "base/message.h"
#include "base/writer.h"
#include "kmod/lib/escape.h"

#define EACH_BYTE(value)	(0x0101010101010101ULL * (value))
#define SPACES_AT_ONCE		32
#define ESCAPED_AT_ONCE		64

struct writer *writer_open(int fd)
{
	struct writer *out = xcalloc(1, sizeof(*out) + WRITER_SIZE);

	*out = writer_on((char *)(out + 1), WRITER_SIZE);
	out->fd = fd;
	return out;
}

struct writer *writer_open_sink(writer_sink_fn *sink, void *context)
{
	struct writer *out = writer_open(-1);

	out->sink = sink;
	out->context = context;
	return out;
}

static void append(void *bytes, const char *data, size_t size)
{
	bytes_add(bytes, data, size);
}

struct writer *writer_open_bytes(struct bytes *bytes)
{
	return writer_open_sink(append, bytes);
}

static void deliver(struct writer *out, const char *data, size_t size)
{
	out->flushed += size;
	if (out->sink)
		out->sink(out->context, data, size);
	else if (!out->error)
		out->error = out->fd < 0 ? -ENOSPC : write_all(out->fd, data, size);
}

void writer_flush(struct writer *out)
{
	if (out->at != out->data)
		deliver(out, out->data, (size_t)(out->at - out->data));
	out->at = out->data;
}

int writer_close(struct writer *out)
{
	int err;

	writer_flush(out);
	err = out->error;
	free(out);
	return err ? complain("cannot write the output: %s", strerror(-err)) : 0;
}

char *writer_make_room(struct writer *out, size_t size)
{
	writer_flush(out);
	assert(size <= (size_t)(out->end - out->at));
	return out->at;
}

void writer_overflow(struct writer *out, const void *data, size_t size)
{
	writer_flush(out);
	if (size < (size_t)(out->end - out->at))
		out->at = mempcpy(out->at, data, size);
	else
		deliver(out, data, size);
}

void put_spaces(struct writer *out, size_t count)
{
	for (size_t part; count; count -= part) {
		/* A memset() of a constant size needs no call. */
		char *at = memset(writer_reserve(out, SPACES_AT_ONCE), ' ', SPACES_AT_ONCE);

		part = count < SPACES_AT_ONCE ? count : SPACES_AT_ONCE;
		out->at = at + part;
	}
}

static inline unsigned int decimal_length(u64 value)
{
	static const u64 powers[] = {
		0, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9,
		1e10, 1e11, 1e12, 1e13, 1e14, 1e15, 1e16, 1e17, 1e18, 1e19,
	};
	/* 1233 / 4096 is close to the decimal logarithm of 2. */
	unsigned int guess = (64 - __builtin_clzll(value | 1)) * 1233 >> 12;

	return guess + (value >= powers[guess]);
}

/* Fills in the digits of @value backwards from @end. */
static inline void fill_digits(char *end, u64 value)
{
	for (; value >= 100; value /= 100) {
		unsigned int pair = value % 100;

		*--end = (char)('0' + pair % 10);
		*--end = (char)('0' + pair / 10);
	}
	*--end = (char)('0' + value % 10);
	if (value >= 10)
		*--end = (char)('0' + value / 10);
}

void put_padded(struct writer *out, u64 value, unsigned int width, char pad)
{
	char *at = memset(writer_reserve(out, NUMBER_MAX), pad, NUMBER_MAX);
	unsigned int length = decimal_length(value);

	assert(width <= NUMBER_MAX);
	out->at = at + (length > width ? length : width);
	fill_digits(out->at, value);
}

void put_decimal(struct writer *out, u64 value)
{
	if (value < 10) {
		put_char(out, (char)('0' + value));
		return;
	}
	out->at = writer_reserve(out, NUMBER_MAX) + decimal_length(value);
	fill_digits(out->at, value);
}

/* Spreads the nibbles of @value over eight bytes, then turns all of them into digits at once. */
static inline void fill_hex_digits(char *at, u32 value)
{
	u64 word = value, letters;

	word = (word | word << 16) & 0x0000ffff0000ffffULL;
	word = (word | word << 8) & 0x00ff00ff00ff00ffULL;
	word = (word | word << 4) & EACH_BYTE(0x0f);
	letters = (word + EACH_BYTE(6)) >> 4 & EACH_BYTE(1);
	word = htobe64(word + EACH_BYTE('0') + letters * ('a' - '0' - 10));
	memcpy(at, &word, sizeof(word));
}

void put_hex(struct writer *out, u64 value)
{
	char *at = mempcpy(writer_reserve(out, NUMBER_MAX), "0x", 2);
	unsigned int zeroes = __builtin_clzll(value | 1) / 4;

	out->at = at + 16 - zeroes;
	if (value < 10) {
		*at = (char)('0' + value);
		return;
	}
	value <<= 4 * zeroes;
	fill_hex_digits(at, (u32)(value >> 32));
	if (zeroes < 8)
		fill_hex_digits(at + 8, (u32)value);
}

void put_escaped(struct writer *out, const char *text, size_t size, char quote)
{
	char safe[KFT_ESCAPED_SIZE(ESCAPED_AT_ONCE + 3)];

	for (size_t part; size; text += part, size -= part) {
		part = size < ESCAPED_AT_ONCE ? size : ESCAPED_AT_ONCE;
		/* A part must not end in the middle of a UTF-8 character. */
		while (part < size && part < ESCAPED_AT_ONCE + 3 && (text[part] & 0xc0) == 0x80)
			part++;
		put_bytes(out, safe, kft_escape(safe, text, part, quote));
	}
}

void writer_vprintf(struct writer *out, const char *format, va_list args)
{
	char *text;
	int size = vasprintf(&text, format, args);

	if (size < 0) {
		out->error = -ENOMEM;
		return;
	}
	put_bytes(out, text, (size_t)size);
	free(text);
}

void writer_printf(struct writer *out, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	writer_vprintf(out, format, args);
	va_end(args);
}
