/* SPDX-License-Identifier: GPL-2.0 */
/* Prints values according to their C types, as text or as JSON, and shortens long ones. */
#ifndef VIEWS_TYPED_H
#define VIEWS_TYPED_H

#include "base/json.h"
#include "trace/value.h"
#include "trace/value_names.h"
#include "views/json_names.h"

/* A printer writes at most this many bytes. */
#define VALUES_MAX	8192

/* It starts no new item within so many bytes of VALUES_MAX, so that it can close what is open. */
#define PRINTER_SLACK	1024

struct printer {
	struct writer *out;
	struct json *json;	/* NULL for text */
	u64 limit;		/* the writer_offset() at which the rest is replaced by "..." */
	bool no_commas;		/* for text: only a space separates items */
	bool follows;		/* for text: the open list already has an item */
	bool full;		/* the open list has been ended with "..." */
	unsigned int depth;
	unsigned int steps;

	/* Without @names, pointers and gfp_t are shown as numbers. */
	struct value_names *names;
	u64 ns;			/* when the values were read */
	const char *release;	/* of the kernel, or NULL */
	struct json_names *json_names;	/* for JSON: where the names of values go, or NULL */
};

/* @json is NULL for text. Otherwise it writes to @out. */
static inline struct printer printer_start(struct writer *out, struct json *json)
{
	return (struct printer){
		.out = out, .json = json, .limit = writer_offset(out) + VALUES_MAX - PRINTER_SLACK,
	};
}

/* Returns how many bytes are left before the limit, which is negative beyond it. */
static inline s64 printer_room(const struct printer *printer)
{
	return (s64)(printer->limit - writer_offset(printer->out));
}

static inline void print_word(struct printer *printer, const char *word)
{
	put_string(printer->out, word);
}

/* Begins an item of a list. @name is NULL in an array. Returns false if there is no room. */
bool print_item(struct printer *printer, const char *name);

/*
 * Gives the item's value a @name, which may be NULL. Returns true if that was printed in its place,
 * as it is in text. Otherwise the caller prints the value.
 */
bool print_value_name(struct printer *printer, const char *name);

/* Each of these prints the value of an item. */
void print_hex(struct printer *printer, u64 number);
void print_integer(struct printer *printer, u64 number, bool is_signed);
void print_name(struct printer *printer, const char *name);
void print_string(struct printer *printer, const char *text, size_t size, bool cut);
void print_missing(struct printer *printer, enum value_state state);
void print_value(struct printer *printer, const struct value *value);

/* Prints the elements that the one span of an array holds, and then "..." if it was @cut. */
void print_counted(struct printer *printer, const struct value *value, bool cut);

/* These put brackets around the items of an array or a struct. */
void print_open(struct printer *printer, enum json_container container);
void print_close(struct printer *printer, enum json_container container);

#endif /* VIEWS_TYPED_H */
