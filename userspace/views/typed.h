/* SPDX-License-Identifier: GPL-2.0 */
/* Values by their C types, as text or JSON, within a bounded room. */
#ifndef VIEWS_TYPED_H
#define VIEWS_TYPED_H

#include "base/format.h"
#include "trace/value.h"

/* How far past its limit a printer may go, to end an item and close what is open. */
#define PRINTER_SLACK	1024

struct printer {
	char *at;
	char *limit;
	bool json;
	bool no_commas;
	bool follows;		/* the open list has an item */
	bool full;		/* the open list has been ended with "..." */
	unsigned int depth;
	unsigned int steps;
};

static inline void print_word(struct printer *printer, const char *word)
{
	printer->at = put_string(printer->at, word);
}

/* Begins an item, with a @name unless it is an element. Returns false if there is no room. */
bool print_item(struct printer *printer, const char *name);

/* Each of these is the value of an item. */
void print_hex(struct printer *printer, u64 number);
void print_integer(struct printer *printer, u64 number, bool is_signed);
void print_name(struct printer *printer, const char *name);
void print_string(struct printer *printer, const char *text, size_t size, bool cut);
void print_missing(struct printer *printer, enum value_state state);
void print_value(struct printer *printer, const struct value *value);

#endif /* VIEWS_TYPED_H */
