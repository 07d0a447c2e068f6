// SPDX-License-Identifier: GPL-2.0
#include "base/json.h"
#include "kmod/lib/escape.h"

void json_end_line(struct json *json)
{
	json_end_object(json);
	assert(!json->nesting);
	json->needs_comma = false;
	put_char(json->out, '\n');
}

void json_break_line(struct json *json)
{
	put_char(json_item(json, NULL), '\n');
	json->needs_comma = false;
}

void json_bool(struct json *json, const char *key, bool value)
{
	put_string(json_item(json, key), value ? "true" : "false");
}

void json_u64_or_null(struct json *json, const char *key, bool known, u64 value)
{
	if (known)
		json_u64(json, key, value);
	else
		json_null(json, key);
}

void json_number(struct json *json, const char *key, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	writer_vprintf(json_item(json, key), format, args);
	va_end(args);
}

static void put_ascii(struct writer *out, char c)
{
	if (c < ' ' || c == 0x7f) {
		put_string(out, "\\u00");
		put_char(out, (char)('0' + (c >> 4)));
		put_char(out, "0123456789abcdef"[c & 0xf]);
		return;
	}
	if (c == '"' || c == '\\')
		put_char(out, '\\');
	put_char(out, c);
}

/* Writes one non-ASCII byte and the continuation bytes after it. Returns how many it took. */
static size_t put_sequence(struct writer *out, const char *text, size_t size)
{
	char safe[KFT_ESCAPED_SIZE(4)];
	size_t length = 1;

	while (length < size && length < 4 && (text[length] & 0xc0) == 0x80)
		length++;
	kft_escape(safe, text, length, 0);
	for (const char *c = safe; *c; c++) {
		if (*c == '\\')
			put_char(out, '\\');
		put_char(out, *c);
	}
	return length;
}

void put_json_text(struct writer *out, const char *text, size_t size, const char *suffix)
{
	put_char(out, '"');
	for (size_t done = 0; done < size;) {
		if ((u8)text[done] < 0x80)
			put_ascii(out, text[done++]);
		else
			done += put_sequence(out, text + done, size - done);
	}
	while (*suffix)
		put_ascii(out, *suffix++);
	put_char(out, '"');
}

void json_text(struct json *json, const char *key, const char *text, size_t size,
	       const char *suffix)
{
	put_json_text(json_item(json, key), text, size, suffix);
}

void json_string(struct json *json, const char *key, const char *text)
{
	if (text)
		json_text(json, key, text, strlen(text), "");
	else
		json_null(json, key);
}
