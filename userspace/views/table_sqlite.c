// SPDX-License-Identifier: GPL-2.0
/*
 * Writes the tables into an SQLite database. Inserting a row takes as long as making it, so the
 * rows are collected in batches, and a thread inserts one batch while the next is being filled.
 */
#include <sqlite3.h>
#include <unistd.h>

#include "base/message.h"
#include "base/thread.h"
#include "views/table.h"

#define BATCH_SIZE	(4 << 20)

/* A cell in a batch, followed by its text. The last cell of a row is never left out. */
struct packed_cell {
	u32 size;
	u8 table, column, type;
};

struct batch {
	struct bytes cells;		/* all but NULLs, and flags that are 0 */
	u64 columns[NR_TABLES];		/* a bit for each that has had a cell so far */
};

struct database {
	struct table_writer writer;	/* first, so that a callback can cast to this struct */
	const char *name;
	struct writer *stream;		/* if set, it gets a copy of @fd at the end */
	int fd;
	struct batch filling;
	pthread_t thread;
	bool inserting;

	/* While @inserting, only the thread uses these. */
	struct sqlite3 *db;
	struct sqlite3_stmt *inserts[NR_TABLES];
	u64 prepared[NR_TABLES];	/* the columns that each of @inserts can take */
	struct batch full;
	int code;			/* how inserting @full went */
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
static int bind_number(sqlite3_stmt *insert, int index, const char *text, int size)
{
	bool negative = *text == '-';
	u64 magnitude = 0;

	for (int i = negative; i < size; i++)
		magnitude = magnitude * 10 + (u64)(text[i] - '0');
	if ((s64)magnitude < 0)
		return sqlite3_bind_blob(insert, index, text, size, SQLITE_STATIC);
	return sqlite3_bind_int64(insert, index, negative ? -(s64)magnitude : (s64)magnitude);
}

/* A constant is cheaper than a parameter, and most recordings leave half of the columns empty. */
static int prepare_insert(struct database *database, enum table_id id)
{
	struct bytes sql __cleanup(bytes_free) = { 0 };
	const struct table *table = &tables[id];

	database->prepared[id] = database->full.columns[id];
	bytes_printf(&sql, "INSERT INTO %s VALUES (", table->name);
	for (size_t i = 0; i < table->nr_columns; i++) {
		bool is_flag = table->columns[i].type == COLUMN_FLAG;

		if (database->prepared[id] >> i & 1)
			bytes_printf(&sql, "?%zu%s", i + 1, is_flag ? " NOT NULL" : "");
		else
			bytes_printf(&sql, "%s", is_flag ? "0" : "NULL");
		bytes_printf(&sql, "%c", i + 1 < table->nr_columns ? ',' : ')');
	}
	sqlite3_finalize(database->inserts[id]);
	return sqlite3_prepare_v2(database->db, (char *)sql.data, -1, &database->inserts[id], NULL);
}

static int insert_cell(sqlite3_stmt *insert, const struct packed_cell *cell, const char *text)
{
	int index = cell->column + 1, size = (int)cell->size;
	int code = cell->type == CELL_NUMBER ? bind_number(insert, index, text, size) :
		   sqlite3_bind_text(insert, index, text, size, SQLITE_STATIC);

	if (code || index < (int)tables[cell->table].nr_columns)
		return code;
	sqlite3_step(insert);
	return sqlite3_reset(insert) ?: sqlite3_clear_bindings(insert);
}

static void *insert_batch(void *data)
{
	struct database *database = data;
	const char *at = (char *)database->full.cells.data, *end = at + database->full.cells.size;
	struct packed_cell cell;
	int code = SQLITE_OK;

	for (int id = 0; !code && id < NR_TABLES; id++) {
		if (database->prepared[id] != database->full.columns[id])
			code = prepare_insert(database, id);
	}
	for (; !code && at < end; at += sizeof(cell) + cell.size) {
		memcpy(&cell, at, sizeof(cell));
		code = insert_cell(database->inserts[cell.table], &cell, at + sizeof(cell));
	}
	database->code = code;
	return NULL;
}

static void wait_for_batch(struct database *database)
{
	if (database->inserting)
		pthread_join(database->thread, NULL);
	database->inserting = false;
	check(database, database->code);
}

static void submit_batch(struct database *database)
{
	struct bytes emptied;

	wait_for_batch(database);
	emptied = database->full.cells;
	emptied.size = 0;
	database->full = database->filling;
	database->filling.cells = emptied;
	if (database->writer.failed || !database->full.cells.size)
		return;
	database->inserting = !thread_start(&database->thread, insert_batch, database);
	database->writer.failed = !database->inserting;
}

static void put_row(struct table_writer *writer, enum table_id id, const struct cell *cells)
{
	struct database *database = (struct database *)writer;
	struct batch *batch = &database->filling;

	for (size_t i = 0; i < tables[id].nr_columns; i++) {
		struct packed_cell cell = { (u32)cells[i].size, id, (u8)i, cells[i].type };
		u8 *at;

		if (cell.type == CELL_NULL ||
		    (tables[id].columns[i].type == COLUMN_FLAG && *cells[i].text == '0'))
			continue;
		at = bytes_reserve(&batch->cells, sizeof(cell) + cell.size);
		memcpy(mempcpy(at, &cell, sizeof(cell)), cells[i].text, cell.size);
		batch->cells.size += sizeof(cell) + cell.size;
		batch->columns[id] |= 1ULL << i;
	}
	if (batch->cells.size >= BATCH_SIZE)
		submit_batch(database);
}

static void create_table(struct database *database, const struct table *table)
{
	static const char *const types[] = {
		[COLUMN_INTEGER] = " INTEGER", [COLUMN_FLAG] = " INTEGER", [COLUMN_TEXT] = " TEXT",
		[COLUMN_ANY] = "", [COLUMN_KEY] = " INTEGER PRIMARY KEY",
	};
	struct bytes sql __cleanup(bytes_free) = { 0 };

	bytes_printf(&sql, "CREATE TABLE %s (", table->name);
	for (size_t i = 0; i < table->nr_columns; i++)
		bytes_printf(&sql, "\n  %s%s%c", table->columns[i].name,
			     types[table->columns[i].type], i + 1 < table->nr_columns ? ',' : ')');
	execute(database, (char *)sql.data);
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

static int copy_to_stream(struct database *database)
{
	char buffer[BUFSIZ];
	ssize_t size = 0;

	while (!database->stream->error && (size = read(database->fd, buffer, sizeof(buffer))) > 0)
		put_bytes(database->stream, buffer, (size_t)size);
	return size < 0 ? complain("cannot read %s: %s", database->name, strerror(errno)) : 0;
}

static int close_database(struct table_writer *writer, bool complete)
{
	struct database *database = (struct database *)writer;
	int err;

	submit_batch(database);
	wait_for_batch(database);
	for (int id = 0; id < NR_TABLES; id++) {
		sqlite3_finalize(database->inserts[id]);
		if (complete)
			create_indexes(database, &tables[id]);
	}
	if (complete)
		execute(database, "COMMIT");
	check(database, sqlite3_close(database->db));
	err = writer->failed ? -1 : 0;
	if (database->stream) {
		err = err ?: complete ? copy_to_stream(database) : 0;
		close(database->fd);
	}
	bytes_free(&database->filling.cells);
	bytes_free(&database->full.cells);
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
	execute(database, "PRAGMA page_size = 32768; PRAGMA cache_size = -8192; PRAGMA threads = 2;"
		"PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF; BEGIN");
	for (int id = 0; id < NR_TABLES; id++)
		create_table(database, &tables[id]);
	return &database->writer;
}

struct table_writer *table_open_sqlite_stream(struct writer *out)
{
	char *path __free(free) = xasprintf("%s/kftrace-XXXXXX", getenv("TMPDIR") ?: "/tmp");
	struct database *database;
	int fd = mkstemp(path);

	if (fd < 0) {
		complain("a database needs a temporary file such as %s: %s" MORE
			 "set TMPDIR to a directory that can be written", shown(path),
			 strerror(errno));
		return NULL;
	}
	database = (struct database *)table_open_sqlite(path, "the temporary database");
	unlink(path);
	database->stream = out;
	database->fd = fd;
	return &database->writer;
}
