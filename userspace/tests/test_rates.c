// SPDX-License-Identifier: GPL-2.0
/* The rates of "top", from samples of the module's counts file. */
#include "base/memory.h"
#include "tests/test.h"
#include "views/rates.h"

static void sample(struct rates *rates, const char *counts, u64 seconds)
{
	char *text __free(free) = xstrdup(counts);

	assert_int_equal(rates_update(rates, text, seconds * 1000000000), 0);
}

static void rates_add_up_one_name_and_survive_a_reset(void **state)
{
	struct rates rates __cleanup(rates_free) = { 0 };
	struct bytes text __cleanup(bytes_free) = { 0 };
	struct writer *out = writer_open_bytes(&text);

	sample(&rates, "4 f\n9 g\n1 f [m]\n2 f\n", 1);
	sample(&rates, "10 f\n3 g\n5 f [m]\n4 f\n", 3);
	rates_print(&rates, 3, true, out);
	put_char(out, '\0');
	writer_close(out);
	assert_string_equal((char *)text.data,
			    "# 3.0 s: 6 calls/s in 2 functions\n"
			    "#    CALLS/S  SHARE          TOTAL  FUNCTION\n"
			    "         4.0  66.7%             14  f\n"
			    "         2.0  33.3%              5  f [m]\n"
			    "         0.0   0.0%              3  g\n");
}

static void rows_for_values_are_bounded_and_lose_no_call(void **state)
{
	struct rates rates __cleanup(rates_free) = { 0 };
	char value[32];

	for (int i = 0; i < RATES_MAX + 5; i++) {
		sprintf(value, "n=%d", i);
		rates_add(&rates, &(struct tallied){ "f", NULL, value, 1 });
	}
	rates_sample(&rates, 1);
	assert_int_equal(rates.count, RATES_MAX + 1);
	assert_true(rates.list[0]->is_rest);
	assert_int_equal(rates.list[0]->calls, 5);

	/* The idle rows make room, and a busy one keeps its total. */
	rates_add(&rates, &(struct tallied){ "f", NULL, "n=9999", 2 });
	rates_sample(&rates, 2);
	assert_int_equal(rates.count, RATES_MAX / 2);
	assert_string_equal(rates.list[0]->value, "n=9999");
	assert_int_equal(rates.list[0]->total, 3);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(rates_add_up_one_name_and_survive_a_reset),
		cmocka_unit_test(rows_for_values_are_bounded_and_lose_no_call),
	};

	return cmocka_run_group_tests_name("rates", tests, NULL, NULL);
}
