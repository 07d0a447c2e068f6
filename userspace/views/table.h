/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The tables of "export". A row is first written as a line of JSON, by the code of "report --json",
 * and its members then become the cells. So a column has the name and the value of its key.
 */
#ifndef VIEWS_TABLE_H
#define VIEWS_TABLE_H

#include "base/writer.h"
#include "calls/calls.h"

#define TABLE_COLUMNS_MAX	64

enum column_type {
	COLUMN_INTEGER,
	COLUMN_FLAG,		/* 1 or 0; JSON leaves the key out for 0 */
	COLUMN_TEXT,		/* a string, or the JSON of an object or an array */
	COLUMN_ANY,
	COLUMN_KEY,		/* an integer that no other row has */
};

struct table_column {
	const char *name;
	enum column_type type;
	bool indexed;
};

enum table_id {
	TABLE_CALLS, TABLE_ORPHANS, TABLE_MARKERS, TABLE_EVENTS, TABLE_LOG, TABLE_TRIGGERS,
	TABLE_HANDOFFS, TABLE_SCHED, TABLE_GPU, TABLE_LOST, TABLE_RECORDINGS, TABLE_METADATA,
	NR_TABLES,
};

struct table {
	const char *name;
	const struct table_column *columns;
	size_t nr_columns;
};

extern const struct table tables[NR_TABLES];

enum cell_type { CELL_NULL, CELL_NUMBER, CELL_TEXT };

/* A number is its decimal digits. A text is UTF-8, with no control character but tab, CR and LF. */
struct cell {
	enum cell_type type;
	const char *text;	/* not terminated */
	size_t size;
};

/* Where the rows go. A format embeds this and sets the first group of fields. */
struct table_writer {
	void (*put_row)(struct table_writer *writer, enum table_id table, const struct cell *cells);
	/* Frees the writer, after it has finished the file if @complete. */
	int (*close)(struct table_writer *writer, bool complete);
	bool calls_only;
	bool failed;		/* no more rows can be written */

	u64 recordings, calls, requests;	/* how many have been numbered so far */
	struct losses losses;
};

/* Writes the table "calls" to @out. */
struct table_writer *table_open_csv(struct writer *out);

/* Writes all tables into the empty file at @path. Messages call it @name. */
struct table_writer *table_open_sqlite(const char *path, const char *name);

/* Does the same in a temporary file, which it copies to @out at the end. */
struct table_writer *table_open_sqlite_stream(struct writer *out);

/* Adds the rows of one recording, whose file is @path. */
void table_add(struct table_writer *writer, struct source *source, const char *path,
	       struct selection *selection);

/* What table_split() keeps between the lines of one table. It starts zeroed. */
struct table_splitter {
	u8 successors[TABLE_COLUMNS_MAX];	/* for each column, the one that last came next */
	struct bytes unescaped;
};

/*
 * Fills @cells from @line, which is one line from base/json.h. A key that has no column is passed
 * over. The cells are valid as long as @line is, and until the next call.
 */
void table_split(struct table_splitter *splitter, const struct table *table, const char *line,
		 size_t size, struct cell *cells);

#endif /* VIEWS_TABLE_H */
