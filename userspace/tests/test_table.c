// SPDX-License-Identifier: GPL-2.0
/* The tables of "export": what becomes of untrusted text and of large numbers. */
#include <sqlite3.h>
#include <unistd.h>

#include "tests/blocks.h"
#include "tests/test.h"
#include "views/table.h"

static const char names[] = "image 0 vmlinux 0 0 0 -\nffffffff81000000 10 t a\n";

static union block block;
static u64 until_ns;	/* when recording stopped, or 0 */

static void add_block(struct table_writer *writer)
{
	struct source *source = blocks_source(&block, 1, names);
	struct selection selection = { 0 };

	source->open.listing.until_ns = until_ns;
	table_add(writer, source, "test.kft", &selection);
	source_close(source);
	assert_int_equal(writer->close(writer, true), 0);
}

/* Runs @sql on the export of the block, and compares the first value that it gives. */
static void assert_query(const char *sql, const char *want)
{
	char path[] = "/tmp/kftrace-table-XXXXXX";
	sqlite3_stmt *statement;
	sqlite3 *db;

	close(mkstemp(path));
	add_block(table_open_sqlite(path, path));
	assert_int_equal(sqlite3_open(path, &db), SQLITE_OK);
	assert_int_equal(sqlite3_prepare_v2(db, sql, -1, &statement, NULL), SQLITE_OK);
	assert_int_equal(sqlite3_step(statement), SQLITE_ROW);
	unlink(path);
	assert_string_equal((const char *)sqlite3_column_text(statement, 0), want);
	sqlite3_finalize(statement);
	sqlite3_close(db);
}

static void csv_keeps_text_from_becoming_a_formula(void **state)
{
	static const char *const cells[][2] = {
		{ "cat", "cat" }, { "7z", "7z" }, { "a=b", "a=b" }, { "", "\"\"" },
		{ "=1+1", "'=1+1" }, { "+1", "'+1" }, { "-1", "'-1" }, { "@SUM(A1)", "'@SUM(A1)" },
		{ "\t=1", "\"'\t=1\"" }, { "\r=1", "\"'\r=1\"" }, { " =1", "' =1" }, { "'a", "''a" },
		{ "\xef\xbc\x9dx", "'\xef\xbc\x9dx" }, { "007", "'007" }, { "1/2", "'1/2" },
		{ ".5e3", "'.5e3" }, { "a\",=1\n=2", "\"a\"\",=1\n=2\"" }, { "a;=1", "\"a;=1\"" },
		{ "\xff\033\\u0041", "\\xff\\x1b\\u0041" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(cells); i++) {
		char *want __free(free) = xasprintf(",0,7,8,%s,.....,", cells[i][1]);
		struct writer *out = writer_open(scratch_open());
		int fd = out->fd;
		char *text;

		block_begin(&block, 0, 0);
		block_task(&block, 8, 7, cells[i][0]);
		block_call(&block, 1, 0, 0, KFT_CALL_RETURNS, 1);
		add_block(table_open_csv(out));
		writer_close(out);
		text = scratch_close(fd);
		assert_contains(text, want);
		free(text);
	}
}

static void sqlite_keeps_text(void **state)
{
	const struct {
		u32 stamp, size;
		char text[20];
	} marker = { STAMP(1, 0), 17, "=a\0b');\n\"}\\\xff\xc3\xa9\t,]" };

	block_begin(&block, 0, 0);
	block_add(&block, KFT_REC_MARKER, 0, &marker, sizeof(marker));
	block_marker(&block, 2, "007");
	assert_query("SELECT text FROM markers", "=a\\x00b');\n\"}\\\\xff\xc3\xa9\t,]");
	assert_query("SELECT quote(text) FROM markers WHERE ts = 1", "'007'");
}

static void numbers_stay_exact(void **state)
{
	block_begin(&block, 0, 0);
	block_call(&block, 1, 0, 0, KFT_CALL_RETURNS, 0xffff888000000001);
	block_marker(&block, 2, "S|long|9007199254740993");
	block_marker(&block, 3, "S|longer|18446744073709551615");
	block_exit(&block, 4, 0, 0, 1, 0xffff888000000003);
	assert_query("SELECT args || retval FROM calls",
		     "{\"arg1\":\"0xffff888000000001\"}0xffff888000000003");
	assert_query("SELECT group_concat(duration_ns) FROM markers WHERE call = 1",
		     "9007199254740993,18446744073709551615");
}

static void what_is_unknown_is_null(void **state)
{
	block_begin(&block, 0, 0);
	block_exit(&block, 5, 0, 0, 1, 0);
	block_call(&block, 6, 0, 0, KFT_CALL_RETURNS, 1);
	block_call(&block, 7, 0, 1, KFT_CALL_RETURNS, 1);
	block_exit(&block, 9, 0, 1, 7, 0);
	block_call(&block, 10, 0, 3, KFT_CALL_INFERRED, 1);
	assert_query("SELECT group_concat(printf('%d:%s,%s,%s,%d%d%d', call, quote(parent), quote(duration_ns), quote(retval), unfinished, parent_unknown, inferred), ' ') FROM calls",
		     "1:NULL,NULL,NULL,100 2:1,2,'0x0',000 3:NULL,NULL,NULL,011");
	assert_query("SELECT duration_ns FROM orphans", "4");
}

static void open_calls_have_their_age(void **state)
{
	block_begin(&block, 0, 0);
	block_call(&block, 10, 0, 0, KFT_CALL_RETURNS, 1);
	block_call(&block, 20, 0, 1, KFT_CALL_RETURNS, 1);
	block_exit(&block, 25, 0, 1, 20, 0);
	block_call(&block, 30, 0, 1, KFT_CALL_RETURNS, 1);
	until_ns = 5000;
	assert_query("SELECT group_concat(quote(ts + open_ns) || ',' || quote(duration_ns), ' ') FROM calls",
		     "4990,NULL NULL,5 4990,NULL");
	until_ns = 0;
}

static void flat_entries_are_numbered(void **state)
{
	block_begin(&block, 0, 0);
	for (u32 i = 1; i <= 3; i++)
		RECORD(&block, KFT_REC_ENTRY, 0, STAMP(i, 0), 0, 0x8, WIDE(i));
	assert_query("SELECT group_concat(call || quote(request)) FROM calls", "1NULL,2NULL,3NULL");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(csv_keeps_text_from_becoming_a_formula),
		cmocka_unit_test(sqlite_keeps_text),
		cmocka_unit_test(numbers_stay_exact),
		cmocka_unit_test(what_is_unknown_is_null),
		cmocka_unit_test(open_calls_have_their_age),
		cmocka_unit_test(flat_entries_are_numbered),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
