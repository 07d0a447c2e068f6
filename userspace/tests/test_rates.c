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

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(rates_add_up_one_name_and_survive_a_reset),
	};

	return cmocka_run_group_tests_name("rates", tests, NULL, NULL);
}
