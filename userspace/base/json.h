/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The JSON writer. It places the commas, quotes and escapes, and aborts if its
 * caller gets the nesting wrong. This writes the line {"func":"f","cpus":[3]}:
 *
 *	struct json json = { .out = out };
 *
 *	json_object(&json, NULL);
 *	json_string(&json, "func", "f");
 *	json_array(&json, "cpus");
 *	json_u64(&json, NULL, 3);
 *	json_end_array(&json);
 *	json_end_line(&json);
 *
 * @key is NULL for an element of an array and for the outermost value. Keys are
 * names that the program chooses, and must need no escaping.
 */
#ifndef BASE_JSON_H
#define BASE_JSON_H

#include <assert.h>
#include <sys/cdefs.h>

#include "base/writer.h"

enum json_container { JSON_ARRAY = 1, JSON_OBJECT = 2 };

/* Set @out, and zero the rest. */
struct json {
	struct writer *out;
	u64 nesting;		/* two bits for each open container, the innermost lowest */
	bool needs_comma;	/* the innermost container already has an item */
};

/* Writes the comma and the key of an item. Returns a place for @room bytes of its value. */
static __always_inline char *json_begin(struct json *json, const char *key, size_t room)
{
	size_t size = key ? strlen(key) : 0;
	char *at = writer_reserve(json->out, strlen(",\"\":") + size + room);

	assert(!key == !(json->nesting & JSON_OBJECT));
	if (json->needs_comma)
		*at++ = ',';
	else
		json->needs_comma = true;
	if (!key)
		return at;
	*at = '"';
	return mempcpy(mempcpy(at + 1, key, size), "\":", 2);
}

/* Begins an item. The caller then puts one value to the writer returned, or calls json_open(). */
static __always_inline struct writer *json_item(struct json *json, const char *key)
{
	struct writer *out = json->out;

	out->at = json_begin(json, key, 0);
	return out;
}

/* Opens a container as the value of the item that json_item() has begun. */
static inline void json_open(struct json *json, enum json_container container)
{
	assert(!(json->nesting >> 62));
	json->nesting = json->nesting << 2 | container;
	json->needs_comma = false;
	put_char(json->out, container == JSON_ARRAY ? '[' : '{');
}

static inline void json_close(struct json *json, enum json_container container)
{
	assert(json->nesting & container);
	json->nesting >>= 2;
	json->needs_comma = true;
	put_char(json->out, container == JSON_ARRAY ? ']' : '}');
}

static __always_inline void json_object(struct json *json, const char *key)
{
	json_item(json, key);
	json_open(json, JSON_OBJECT);
}

static __always_inline void json_array(struct json *json, const char *key)
{
	json_item(json, key);
	json_open(json, JSON_ARRAY);
}

#define json_end_object(json)	json_close(json, JSON_OBJECT)
#define json_end_array(json)	json_close(json, JSON_ARRAY)

/* Ends the outermost object and its line. Another object may follow. */
void json_end_line(struct json *json);

/* Starts a new line before the next element of an array. */
void json_break_line(struct json *json);

static __always_inline void json_u64(struct json *json, const char *key, u64 value)
{
	json->out->at = format_decimal(json_begin(json, key, NUMBER_MAX), value);
}

/* Writes a short string that is known to need no escaping, such as the name of a symbol. */
static __always_inline void json_plain(struct json *json, const char *key, const char *text,
				       size_t size)
{
	char *at = json_begin(json, key, size + 2);

	*at = '"';
	json->out->at = mempcpy(mempcpy(at + 1, text, size), "\"", 1);
}

/* Opens the outermost object of a line, and adds its member "type". */
static __always_inline void json_begin_line(struct json *json, const char *type)
{
	json_object(json, NULL);
	json_plain(json, "type", type, strlen(type));
}

/* Writes a string such as "0x1f", since many JSON readers round numbers above 2^53. */
static __always_inline void json_hex(struct json *json, const char *key, u64 value)
{
	char *at = json_begin(json, key, NUMBER_MAX + 2);

	*at = '"';
	json->out->at = mempcpy(format_hex(at + 1, value), "\"", 1);
}

static __always_inline void json_null(struct json *json, const char *key)
{
	put_string(json_item(json, key), "null");
}

void json_bool(struct json *json, const char *key, bool value);

/* Adds the member @key as true if @set, and leaves it out otherwise. */
#define json_flag(json, key, set)	((set) ? json_bool(json, key, true) : (void)0)

/* Writes @value if it is @known, and null otherwise. */
void json_u64_or_null(struct json *json, const char *key, bool known, u64 value);

/* Writes a number with a printf() format, such as "%.3f". */
__printf(3, 4) void json_number(struct json *json, const char *key, const char *format, ...);

/* Writes @text as a string, or null if it is NULL. */
void json_string(struct json *json, const char *key, const char *text);

/* Writes @size untrusted bytes, followed by @suffix, as one string. */
void json_text(struct json *json, const char *key, const char *text, size_t size,
	       const char *suffix);

/*
 * Writes the value for json_text(). ASCII and harmless UTF-8 read back as they were.
 * Any other byte reads back as the four characters \xNN, since JSON cannot hold it.
 */
void put_json_text(struct writer *out, const char *text, size_t size, const char *suffix);

/*
 * Members can be rendered ahead of time into a fragment, which json_splice() later
 * adds to any object that already has a member.
 */
static inline struct json json_fragment(struct writer *out)
{
	return (struct json){ .out = out, .nesting = JSON_OBJECT, .needs_comma = true };
}

static inline void json_splice(struct json *json, const void *fragment, size_t size)
{
	assert((json->nesting & JSON_OBJECT) && json->needs_comma);
	put_bytes(json->out, fragment, size);
}

#endif /* BASE_JSON_H */
