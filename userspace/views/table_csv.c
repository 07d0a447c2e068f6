// SPDX-License-Identifier: GPL-2.0
/* Writes the table of calls as CSV, in which no text can become a formula of a spreadsheet. */
#include <ctype.h>

#include "views/table.h"

struct csv {
	struct table_writer writer;	/* first, so that a callback can cast to this struct */
	struct writer *out;
};

static bool looks_like_number(const char *text, size_t size)
{
	if (!isdigit((u8)text[text[0] == '.' && size > 1]))
		return false;
	while (size && strchr("0123456789.,:/+-eE% ", text[size - 1]))
		size--;
	return !size;
}

/*
 * Whether a spreadsheet would take @text for a formula, a number or a date, perhaps after it has
 * trimmed blanks. An apostrophe is marked too, so that a program can always remove the first.
 */
static bool needs_apostrophe(const char *text, size_t size)
{
	/* Some locales accept the full-width forms of = + - and @. */
	if (size >= 3 && !memcmp(text, "\xef\xbc", 2) && strchr("\x9d\x8b\x8d\xa0", text[2]))
		return true;
	return size && (strchr("=+-@' \t\r\n", text[0]) || looks_like_number(text, size));
}

/* Spreadsheets may also split a line at a semicolon or a tab. An empty cell stands for null. */
static bool needs_quotes(const char *text, size_t size)
{
	for (size_t i = 0; i < size; i++) {
		if (text[i] == ',' || text[i] == '"' || text[i] == ';' || (u8)text[i] < ' ')
			return true;
	}
	return !size;
}

static void put_text(struct writer *out, const char *text, size_t size)
{
	static const struct replacements doubled = { .of['"'] = "\"\"" };
	bool quoted = needs_quotes(text, size);

	if (quoted)
		put_char(out, '"');
	if (needs_apostrophe(text, size))
		put_char(out, '\'');
	if (quoted) {
		put_replaced(out, text, size, &doubled);
		put_char(out, '"');
	} else {
		put_bytes(out, text, size);
	}
}

static void put_row(struct table_writer *writer, enum table_id id, const struct cell *cells)
{
	struct writer *out = ((struct csv *)writer)->out;

	for (size_t i = 0; i < tables[id].nr_columns; i++) {
		if (cells[i].type == CELL_TEXT)
			put_text(out, cells[i].text, cells[i].size);
		else if (cells[i].type == CELL_NUMBER)
			put_bytes(out, cells[i].text, cells[i].size);
		put_char(out, i + 1 < tables[id].nr_columns ? ',' : '\n');
	}
	writer->failed = out->error;
}

/* The owner of the output reports its errors. */
static int close_csv(struct table_writer *writer, bool complete)
{
	free(writer);
	return 0;
}

struct table_writer *table_open_csv(struct writer *out)
{
	const struct table *table = &tables[TABLE_CALLS];
	struct csv *csv = xcalloc(1, sizeof(*csv));

	*csv = (struct csv){ { put_row, close_csv, .calls_only = true }, out };
	for (size_t i = 0; i < table->nr_columns; i++) {
		put_string(out, table->columns[i].name);
		put_char(out, i + 1 < table->nr_columns ? ',' : '\n');
	}
	return &csv->writer;
}
