// SPDX-License-Identifier: GPL-2.0
/* Parsing the module's names files, and looking up addresses as modules come and go. */
#include "base/memory.h"
#include "symbols/symbols.h"
#include "tests/test.h"

static const char names[] =
	"image 0 vmlinux 0 0 0 abc\n"
	"1000 10 t first\n"
	"1000 10 t alias\n"
	"1010 10 t second\n"
	"1040 10 t odd\"\x1b\n"
	"image 1 old 100 150 200 -\n"
	"2000 10 t old_work\n"
	"3000 10 i old_init\n"
	"image 2 new 300 0 0 -\n"
	"2000 20 t new_work\n";

static struct symbols *symbols;

static const char *name_at(u64 address, u64 ns)
{
	const struct symbol *symbol = symbols_find(symbols, address, ns);

	return symbol ? symbol->name : "none";
}

static size_t load(const char *text)
{
	symbols_free(symbols);
	symbols = symbols_new();
	return symbols_add(symbols, xstrdup(text));
}

static void symbols_by_address(void **state)
{
	assert_int_equal(load(names), 0);
	assert_string_equal(name_at(0, 0), "none");
	assert_string_equal(name_at(0xfff, 1), "none");
	assert_string_equal(name_at(0x100f, 1), "first");
	assert_string_equal(name_at(0x1010, 1), "second");
	assert_string_equal(name_at(0x1020, 1), "none");
	assert_string_equal(name_at(0x1040, 1), "odd??");
	assert_string_equal(symbols_find_caller(symbols, 0x1010, 1)->name, "first");
}

static void symbols_by_time_in_any_order(void **state)
{
	static const struct {
		u64 ns;
		const char *name;
	} times[] = {
		{ 99, "none" }, { 100, "old_work" }, { 199, "old_work" },
		{ 200, "none" }, { 299, "none" }, { 300, "new_work" },
	};
	size_t i, j;

	load(names);
	for (i = 0; i < ARRAY_SIZE(times); i++) {
		for (j = 0; j < ARRAY_SIZE(times); j++) {
			assert_string_equal(name_at(0x2004, times[i].ns), times[i].name);
			assert_string_equal(name_at(0x2004, times[j].ns), times[j].name);
		}
	}
	assert_string_equal(name_at(0x3000, 149), "old_init");
	assert_string_equal(name_at(0x3000, 150), "none");
}

static void symbols_added_later_replace_a_cached_miss(void **state)
{
	load(names);
	assert_string_equal(name_at(0x5000, 500), "none");
	assert_int_equal(symbols_add(symbols, xstrdup("image 3 m 400 0 0 -\n5000 8 t f\n")), 0);
	assert_string_equal(name_at(0x5000, 500), "f");
}

static void symbols_name_the_bad_line(void **state)
{
	assert_int_equal(load(""), 0);
	assert_int_equal(load("1000 10 t orphan\n"), 1);
	assert_int_equal(load("image 0 vmlinux 0 0\n"), 1);
	assert_int_equal(load("image 0 k 0 0 0 -\n1000 10\n"), 2);
	assert_int_equal(load("image 0 k 0 0 0 -\n1000 10 x f\n"), 2);
	assert_int_equal(load("image 0 k 0 0 0 -\n1000 10 t f\nfff 1 t g\n"), 3);
	assert_int_equal(load("image 0 k 0 0 0 -\n1000 10 t f\n1010 10 t cut_of"), 3);
	assert_string_equal(name_at(0x1000, 1), "f");
	assert_string_equal(name_at(0x1010, 1), "none");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(symbols_by_address),
		cmocka_unit_test(symbols_by_time_in_any_order),
		cmocka_unit_test(symbols_added_later_replace_a_cached_miss),
		cmocka_unit_test(symbols_name_the_bad_line),
	};

	return cmocka_run_group_tests_name("symbols", tests, NULL, NULL);
}
