// SPDX-License-Identifier: GPL-2.0
/* Merging streams by time, and reading on after damage. */
#include "tests/blocks.h"
#include "tests/test.h"

static union block blocks[24];

static void source_merges_by_time_then_cpu(void **state)
{
	unsigned int seed = 1, i, j, count = 0;
	const struct kft_event *event;
	struct source *source;
	u64 last = 0;

	for (i = 0; i < ARRAY_SIZE(blocks); i++) {
		u32 ticks = 0;

		block_begin(&blocks[i], 7 - i % 6, 1000 * (1 + i / 6));
		for (j = 0; j < 100; j++, ticks += rand_r(&seed) % 4)
			block_marker(&blocks[i], ticks, "x");
	}
	source = blocks_source(blocks, ARRAY_SIZE(blocks), "");
	assert_int_equal(source->info.start_ns, 1000);
	while ((event = source_next(source))) {
		assert_true(event->ns * 8 + event->cpu >= last);
		last = event->ns * 8 + event->cpu;
		count++;
	}
	assert_int_equal(count, 100 * ARRAY_SIZE(blocks));
	assert_null(source_next(source));
	assert_int_equal(source_close(source), 0);
}

static void a_foreign_stream_merges_in_time_order(void **state)
{
	static const struct kft_event foreign[] = { { .ns = 5 }, { .ns = 25 }, { .ns = 60 } };
	static const u64 want[] = { 5, 10, 20, 25, 30, 40, 60 };
	struct source *source;

	block_begin(&blocks[0], 0, 10);
	block_marker(&blocks[0], 0, "x");
	block_marker(&blocks[0], 20, "x");
	block_begin(&blocks[1], 1, 20);
	block_marker(&blocks[1], 0, "y");
	block_marker(&blocks[1], 20, "y");
	source = blocks_source(blocks, 2, "");
	events_add_stream(source, foreign, ARRAY_SIZE(foreign));
	assert_int_equal(source->info.start_ns, 5);
	for (size_t i = 0; i < ARRAY_SIZE(want); i++)
		assert_int_equal(source_next(source)->ns, want[i]);
	assert_null(source_next(source));
	assert_int_equal(source_close(source), 0);
}

static void source_of_nothing(void **state)
{
	struct source *source = blocks_source(blocks, 0, "");

	assert_null(source_next(source));
	assert_int_equal(source_close(source), 0);
}

static void source_reads_on_after_damage_and_says_so(void **state)
{
	const struct kft_event *event;
	struct source *source;
	const char *messages;
	u64 seen = 0;
	int i;

	for (i = 0; i < 4; i++) {
		block_begin(&blocks[i], 0, i + 1);
		block_marker(&blocks[i], 0, "x");
	}
	blocks[0].head.used += 4;
	blocks[1].head.magic = 0;
	blocks[3].head.version = KFT_BLOCK_VERSION_2 + 1;
	messages_begin();
	source = blocks_source(blocks, 4, "");
	while ((event = source_next(source)))
		seen = seen * 10 + event->ns;
	messages = messages_end();
	assert_int_equal(seen, 13);
	assert_int_equal(source_close(source), -1);
	assert_contains(messages, "block 0 of CPU 0 is damaged");
	assert_contains(messages, "damaged head");
	assert_contains(messages, "use a newer kftrace");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(source_merges_by_time_then_cpu),
		cmocka_unit_test(a_foreign_stream_merges_in_time_order),
		cmocka_unit_test(source_of_nothing),
		cmocka_unit_test(source_reads_on_after_damage_and_says_so),
	};

	return cmocka_run_group_tests_name("source", tests, NULL, NULL);
}
