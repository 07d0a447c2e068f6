// SPDX-License-Identifier: GPL-2.0
/* Writes the tables into an SQLite database. */
#include <sqlite3.h>

#include "base/message.h"
#include "views/table.h"

struct database {
	struct table_writer writer;	/* first, so that a callback can cast to this struct */
	const char *name;
	struct sqlite3 *db;
	struct sqlite3_stmt *inserts[NR_TABLES];
};

/* Reports the first failure. */
static void check(struct database *database, int code)
{
	if (code == SQLITE_OK || code == SQLITE_DONE || database->writer.failed)
		return;
	complain("cannot write %s: %s" MORE "%s", shown(database->name),
		 sqlite3_errmsg(database->db), code == SQLITE_FULL || code == SQLITE_IOERR ?
		 "it needs room, and so does $TMPDIR for sorting; or select fewer calls" :
		 "name another file with -o");
	database->writer.failed = true;
}

static void execute(struct database *database, const char *sql)
{
	if (!database->writer.failed)
		check(database, sqlite3_exec(database->db, sql, NULL, NULL, NULL));
}

/* SQLite would round a number that needs all 64 bits, so that is stored as a blob of its digits. */
static int bind_number(sqlite3_stmt *insert, int index, const struct cell *cell)
{
	bool negative = *cell->text == '-';
	u64 magnitude = 0;

	for (size_t i = negative; i < cell->size; i++)
		magnitude = magnitude * 10 + (u64)(cell->text[i] - '0');
	if ((s64)magnitude < 0)
		return sqlite3_bind_blob(insert, index, cell->text, (int)cell->size, SQLITE_STATIC);
	return sqlite3_bind_int64(insert, index, negative ? -(s64)magnitude : (s64)magnitude);
}

static void put_row(struct table_writer *writer, enum table_id id, const struct cell *cells)
{
	struct database *database = (struct database *)writer;
	sqlite3_stmt *insert = database->inserts[id];
	int code = SQLITE_OK;

	if (writer->failed)
		return;
	for (int i = 0; code == SQLITE_OK && i < (int)tables[id].nr_columns; i++) {
		if (cells[i].type == CELL_NUMBER)
			code = bind_number(insert, i + 1, &cells[i]);
		else if (cells[i].type == CELL_TEXT)
			code = sqlite3_bind_text(insert, i + 1, cells[i].text, (int)cells[i].size,
						 SQLITE_STATIC);
	}
	check(database, code ?: sqlite3_step(insert));
	sqlite3_reset(insert);
	sqlite3_clear_bindings(insert);
}

static void create_table(struct database *database, enum table_id id)
{
	static const char *const types[] = {
		[COLUMN_INTEGER] = " INTEGER", [COLUMN_FLAG] = " INTEGER", [COLUMN_TEXT] = " TEXT",
		[COLUMN_ANY] = "", [COLUMN_KEY] = " INTEGER PRIMARY KEY",
	};
	const struct table *table = &tables[id];
	struct bytes create = { 0 }, insert = { 0 };

	bytes_printf(&create, "CREATE TABLE %s (", table->name);
	bytes_printf(&insert, "INSERT INTO %s VALUES (", table->name);
	for (size_t i = 0; i < table->nr_columns; i++) {
		char end = i + 1 < table->nr_columns ? ',' : ')';

		bytes_printf(&create, "\n  %s%s%c", table->columns[i].name,
			     types[table->columns[i].type], end);
		bytes_printf(&insert, "?%c", end);
	}
	execute(database, (char *)create.data);
	if (!database->writer.failed)
		check(database, sqlite3_prepare_v2(database->db, (char *)insert.data, -1,
						   &database->inserts[id], NULL));
	bytes_free(&create);
	bytes_free(&insert);
}

/* Sorting all rows once is much faster than keeping an index up to date. */
static void create_indexes(struct database *database, const struct table *table)
{
	for (size_t i = 0; i < table->nr_columns; i++) {
		const char *name = table->columns[i].name;
		char *sql;

		if (!table->columns[i].indexed)
			continue;
		sql = xasprintf("CREATE INDEX %s_%s ON %s (%s)", table->name, name, table->name, name);
		execute(database, sql);
		free(sql);
	}
}

static int close_database(struct table_writer *writer, bool complete)
{
	struct database *database = (struct database *)writer;
	int err;

	for (int id = 0; id < NR_TABLES; id++) {
		sqlite3_finalize(database->inserts[id]);
		if (complete)
			create_indexes(database, &tables[id]);
	}
	if (complete)
		execute(database, "COMMIT");
	check(database, sqlite3_close(database->db));
	err = writer->failed ? -1 : 0;
	free(database);
	return err;
}

struct table_writer *table_open_sqlite(const char *path, const char *name)
{
	/* SQLite would read a name that begins with "file:" as a URI. */
	char *plain __free(free) = xasprintf("%s%s", *path == '/' ? "" : "./", path);
	struct database *database = xcalloc(1, sizeof(*database));

	*database = (struct database){
		.writer = { .put_row = put_row, .close = close_database }, .name = name,
	};
	/* This spares a lock at each allocation. It fails, harmlessly, once SQLite is in use. */
	sqlite3_config(SQLITE_CONFIG_MEMSTATUS, 0);
	/* No one else knows the file yet, and it is removed after a failure. */
	check(database, sqlite3_open_v2(plain, &database->db,
					SQLITE_OPEN_READWRITE | SQLITE_OPEN_NOMUTEX, "unix-none"));
	execute(database, "PRAGMA page_size = 32768; PRAGMA cache_size = -8192;"
		"PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF; BEGIN");
	for (int id = 0; id < NR_TABLES; id++)
		create_table(database, id);
	return &database->writer;
}
