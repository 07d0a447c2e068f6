// SPDX-License-Identifier: GPL-2.0
#include "base/json.h"
#include "base/memory.h"
#include "kmod/lib/escape.h"

static char *put_ascii(char *at, char c)
{
	static const char hex[] = "0123456789abcdef";

	if (c < ' ' || c == 0x7f) {
		at = put_string(at, "\\u00");
		*at++ = hex[c >> 4];
		*at++ = hex[c & 0xf];
		return at;
	}
	if (c == '"' || c == '\\')
		*at++ = '\\';
	*at++ = c;
	return at;
}

/* A first byte and the continuation bytes after it. */
static size_t sequence_length(const char *text, size_t size)
{
	size_t length = 1;

	while (length < size && length < 4 && (text[length] & 0xc0) == 0x80)
		length++;
	return length;
}

static char *put_sequence(char *at, const char *text, size_t size)
{
	char safe[KFT_ESCAPED_SIZE(4)];
	const char *c;

	kft_escape(safe, text, size, 0);
	for (c = safe; *c; c++) {
		if (*c == '\\')
			*at++ = '\\';
		*at++ = *c;
	}
	return at;
}

char *put_json(char *at, const char *text, size_t size)
{
	size_t done, length;

	*at++ = '"';
	for (done = 0; done < size; done += length) {
		if ((u8)text[done] < 0x80) {
			length = 1;
			at = put_ascii(at, text[done]);
		} else {
			length = sequence_length(text + done, size - done);
			at = put_sequence(at, text + done, length);
		}
	}
	*at++ = '"';
	return at;
}

void writer_json(struct writer *writer, const char *before, const char *text)
{
	size_t size = text ? strlen(text) : 0;
	char *quoted = xcalloc(JSON_SIZE(size) + sizeof("null"), 1);
	const char *end = text ? put_json(quoted, text, size) : put_string(quoted, "null");

	writer_bytes(writer, before, strlen(before));
	writer_bytes(writer, quoted, (size_t)(end - quoted));
	free(quoted);
}
