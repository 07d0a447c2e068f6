// SPDX-License-Identifier: GPL-2.0
/* Tests of the helpers in base/. */
#include <fcntl.h>
#include <unistd.h>

#include "base/number.h"
#include "base/writer.h"
#include "tests/test.h"

static void check_number(u64 value)
{
	char got[4 * NUMBER_MAX], want[sizeof(got)];
	struct writer out = writer_on(got, sizeof(got));

	put_hex(&out, value);
	put_char(&out, ' ');
	put_decimal(&out, value);
	put_char(&out, ' ');
	put_padded(&out, value, 6, '0');
	put_char(&out, '\0');
	sprintf(want, "0x%llx %llu %06llu", value, value, value);
	assert_string_equal(got, want);
}

static void format_agrees_with_printf(void **state)
{
	u64 i, power = 1;

	for (i = 0; i < 64; i++, power *= 10) {
		check_number(1ULL << i);
		check_number(~0ULL >> i);
		check_number(power);
		check_number(power - 1);
	}
	for (i = 0; i < 10000; i++)
		check_number(i * 0x9e3779b97f4a7c15ULL >> i % 64);
}

static void number_is_digits_and_nothing_else(void **state)
{
	static const char *const bad[] = {
		"", "-1", "+1", " 1", "1 ", "0x1", "1k", "a", "18446744073709551616", NULL
	};
	u64 value;
	size_t i;

	for (i = 0; i < ARRAY_SIZE(bad); i++)
		assert_false(parse_number(bad[i], 10, &value));
	assert_true(parse_number("18446744073709551615", 10, &value));
	assert_int_equal(value, ~0ULL);
	assert_true(parse_number("fFa09", 16, &value));
	assert_int_equal(value, 0xffa09);
	assert_false(parse_number("g", 16, &value));
}

static void writer_takes_more_than_its_buffer(void **state)
{
	int fd = scratch_open();
	struct writer *out = writer_open(fd);
	char *text;

	writer_printf(out, "a%*sz", 3 * WRITER_SIZE, "");
	assert_int_equal(writer_close(out), 0);
	text = scratch_close(fd);
	assert_int_equal(strspn(text + 1, " "), 3 * WRITER_SIZE);
	assert_string_equal(text + 1 + 3 * WRITER_SIZE, "z");
	free(text);
}

static void writer_reports_a_full_disk(void **state)
{
	int fd = open("/dev/full", O_WRONLY), err;
	struct writer *out = writer_open(fd);
	const char *message;

	writer_printf(out, "x");
	messages_begin();
	err = writer_close(out);
	message = messages_end();
	close(fd);
	assert_int_equal(err, -1);
	assert_contains(message, "cannot write the output: No space left");
}

static void durations_need_a_unit(void **state)
{
	static const char *const bad[] = { "", "50", "us", ".s", "1.2.3s", "-1s", "1 s", "99999999999s" };
	size_t i;
	u64 ns;

	assert_true(parse_duration("50us", &ns) && ns == 50000);
	assert_true(parse_duration("1.5s", &ns) && ns == 1500000000);
	assert_true(parse_duration(".25ms", &ns) && ns == 250000);
	assert_true(parse_duration("0", &ns) && !ns);
	for (i = 0; i < ARRAY_SIZE(bad); i++)
		assert_false(parse_duration(bad[i], &ns));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(durations_need_a_unit),
		cmocka_unit_test(format_agrees_with_printf),
		cmocka_unit_test(number_is_digits_and_nothing_else),
		cmocka_unit_test(writer_takes_more_than_its_buffer),
		cmocka_unit_test(writer_reports_a_full_disk),
	};

	return cmocka_run_group_tests_name("base", tests, NULL, NULL);
}
