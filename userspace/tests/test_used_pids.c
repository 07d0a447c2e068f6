// SPDX-License-Identifier: GPL-2.0
/* Which threads' ids in nested pid namespaces reach a recording's trailer. */
#include "base/memory.h"
#include "file/used_pids.h"
#include "tests/test.h"
#include "trace/metadata.h"

static struct bytes exits, trailer;
static struct used_pids pids;
static u64 asked;

static char *give_exits(struct name_finder *self, u64 from)
{
	char *text = xstrdup(exits.size ? (char *)exits.data : "");

	asked = from;
	exits.size = 0;
	return text;
}

static void release(struct name_finder *self)
{
	bytes_free(&exits);
}

static int begin(void **state)
{
	static struct name_finder finder = { give_exits, release };

	pids = (struct used_pids){ .exits = &finder };
	return 0;
}

static int end(void **state)
{
	used_pids_free(&pids);
	bytes_free(&trailer);
	return 0;
}

static void add_event(u32 pid)
{
	used_pids_add(&pids, &(struct kft_event){ .pid = pid, .tid = pid });
}

static size_t count_keys(void)
{
	size_t count = 0, offset = 0;

	while (metadata_next(&trailer, METADATA_NSPID, &offset))
		count++;
	return count;
}

static void only_wanted_threads_are_kept_once(void **state)
{
	static const char want[] = "nspid\00010 10 1 1\0nspid\00011 10 2 1\0nspid\00030 30 1 1";

	/* The process of the first has its event only later. */
	bytes_printf(&exits, "11 10 2 1 0\n21 20 2 1 0\nlost 0\nnext 1f\n");
	used_pids_collect(&pids);
	add_event(10);
	bytes_printf(&exits, "30 30 1 1 1\n");
	used_pids_save(&pids, "10 10 1 1 0\n20 20 1 1 0\n30 30 1 1 1\n", &trailer);
	assert_int_equal(asked, 0x1f);
	assert_int_equal(trailer.size, sizeof(want));
	assert_memory_equal(trailer.data, want, sizeof(want));
}

static void other_containers_take_no_room(void **state)
{
	add_event(10);
	bytes_printf(&exits, "11 10 2 1 0\n");
	for (u32 i = 0; i < 3 * USED_PIDS_MAX; i++)
		bytes_printf(&exits, "%u 20 2 1 0\n", 100 + i);
	used_pids_collect(&pids);
	assert_true(pids.undecided.size <= 2 * USED_PIDS_MAX * 5 * sizeof(u32));
	used_pids_save(&pids, NULL, &trailer);
	assert_string_equal(metadata_get(&trailer, METADATA_NSPID), "11 10 2 1");
	assert_int_equal(count_keys(), 1);
	assert_null(metadata_get(&trailer, METADATA_NSPID_LOST));
}

static void what_does_not_fit_is_counted(void **state)
{
	for (u32 i = 0; i < USED_PIDS_MAX + 5; i++)
		bytes_printf(&exits, "%u 20 2 1 1\n", 100 + i);
	bytes_printf(&exits, "lost 7\n");
	used_pids_save(&pids, "", &trailer);
	assert_int_equal(count_keys(), USED_PIDS_MAX);
	assert_int_equal(metadata_number(&trailer, METADATA_NSPID_LOST), 12);
}

static void an_older_module_gives_no_keys(void **state)
{
	pids.exits = NULL;
	add_event(10);
	used_pids_collect(&pids);
	used_pids_save(&pids, NULL, &trailer);
	assert_int_equal(trailer.size, 0);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test_setup_teardown(only_wanted_threads_are_kept_once, begin, end),
		cmocka_unit_test_setup_teardown(other_containers_take_no_room, begin, end),
		cmocka_unit_test_setup_teardown(what_does_not_fit_is_counted, begin, end),
		cmocka_unit_test_setup_teardown(an_older_module_gives_no_keys, begin, end),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
