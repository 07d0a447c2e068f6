// SPDX-License-Identifier: GPL-2.0
#include <assert.h>

#include "base/array.h"
#include "base/file.h"
#include "base/message.h"
#include "base/writer.h"
#include "kmod/lib/escape.h"

#define ESCAPED_AT_ONCE	64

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

#define TENS(n)	n "0" n "1" n "2" n "3" n "4" n "5" n "6" n "7" n "8" n "9"

/* Fills in the digits of @value backwards from @end. */
static inline void fill_digits(char *end, u64 value)
{
	static const char pairs[] = TENS("0") TENS("1") TENS("2") TENS("3") TENS("4") TENS("5")
				    TENS("6") TENS("7") TENS("8") TENS("9");

	for (; value >= 100; value /= 100) {
		end -= 2;
		memcpy(end, pairs + 2 * (value % 100), 2);
	}
	if (value >= 10)
		memcpy(end - 2, pairs + 2 * value, 2);
	else
		end[-1] = (char)('0' + value);
}

void put_padded(struct writer *out, u64 value, unsigned int width, char pad)
{
	char *at = memset(writer_reserve(out, NUMBER_MAX), pad, NUMBER_MAX);
	unsigned int length = decimal_length(value);

	assert(width <= NUMBER_MAX);
	out->at = at + (length > width ? length : width);
	fill_digits(out->at, value);
}

char *format_decimal(char *at, u64 value)
{
	at += value < 10 ? 1 : decimal_length(value);
	fill_digits(at, value);
	return at;
}

/* Spreads the 16 nibbles over 16 bytes, and turns them all into digits at once, by no loop. */
char *format_hex(char *at, u64 value)
{
	u64 __attribute__((vector_size(16))) words;
	signed char __attribute__((vector_size(16))) bytes;
	unsigned int zeroes = __builtin_clzll(value | 1) / 4;

	value <<= 4 * zeroes;
	words = (typeof(words)){ value >> 32, (u32)value };
	words = (words >> 16 | words << 32) & 0x0000ffff0000ffffULL;
	words = (words >> 8 | words << 16) & 0x00ff00ff00ff00ffULL;
	words = (words >> 4 | words << 8) & 0x0f0f0f0f0f0f0f0fULL;
	memcpy(&bytes, &words, sizeof(bytes));
	bytes += '0' + ((bytes > 9) & ('a' - '0' - 10));
	memcpy(mempcpy(at, "0x", 2), &bytes, sizeof(bytes));
	return at + 2 + sizeof(bytes) - zeroes;
}

void put_escaped(struct writer *out, const char *text, size_t size, char quote)
{
	char safe[KFT_ESCAPED_SIZE(ESCAPED_AT_ONCE + 3)];

	for (size_t part; size; text += part, size -= part) {
		part = MIN(size, ESCAPED_AT_ONCE);
		/* A part must not end in the middle of a UTF-8 character. */
		while (part < size && part < ESCAPED_AT_ONCE + 3 && (text[part] & 0xc0) == 0x80)
			part++;
		put_bytes(out, safe, kft_escape(safe, text, part, quote));
	}
}

void put_replaced(struct writer *out, const char *text, size_t size, const struct replacements *by)
{
	for (const u8 *c = (const u8 *)text; size--; c++) {
		if (*c < ARRAY_SIZE(by->of) && by->of[*c])
			put_string(out, by->of[*c]);
		else
			put_char(out, (char)*c);
	}
}

void writer_vprintf(struct writer *out, const char *format, va_list args)
{
	char *text __free(free) = xvasprintf(format, args);

	put_string(out, text);
}

void writer_printf(struct writer *out, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	writer_vprintf(out, format, args);
	va_end(args);
}
