// SPDX-License-Identifier: GPL-2.0
/* Blocks must come back unchanged from their columns, and damaged columns must do no harm. */
#include "file/columns.h"
#include "tests/blocks.h"
#include "tests/test.h"

#define NR_BLOCKS	40

static union block blocks[NR_BLOCKS];

/*
 * Returns a random word, mostly one of a few, so that the packer's predictions both hit and miss.
 */
static u32 some_word(void)
{
	static const u32 usual[] = { 0, 1, 0x100, ~0U, KFT_ADDRESS_ESCAPE, 0x20001 };

	return random() % 4 ? usual[random() % ARRAY_SIZE(usual)] : (u32)mrand48();
}

static void fill(union block *block)
{
	static const u8 types[] = {
		KFT_REC_ENTRY, KFT_REC_CALL, KFT_REC_EXIT, KFT_REC_CLOCK, KFT_REC_STACK, 99,
	};
	u32 words[24];
	size_t i;

	block_begin(block, some_word(), some_word());
	while (block->head.used < KFT_BLOCK_SIZE - 2 * sizeof(words)) {
		u8 type = types[random() % ARRAY_SIZE(types)];
		size_t count = random() % ARRAY_SIZE(words);

		if (type == KFT_REC_EXIT && random() % 8)
			count = EXIT_WORDS - 1;
		for (i = 0; i < count; i++)
			words[i] = some_word();
		block_add(block, type, random() % 2, words, count * 4);
	}
	/* A record of no length, or half of one. */
	block->head.used += random() % 2 * (random() % 7);
}

static struct bytes pack_all(size_t count)
{
	struct bytes parts[NR_COLUMNS + 1], whole = { 0 };
	struct packer packer = { 0 };
	u32 sizes[NR_COLUMNS];
	size_t i;

	for (i = 0; i < count; i++)
		pack_block(&packer, &blocks[i]);
	pack_parts(&packer, sizes, parts);
	for (i = 0; i < ARRAY_SIZE(parts); i++)
		bytes_add(&whole, parts[i].data, parts[i].size);
	pack_free(&packer);
	return whole;
}

static void check_round_trip(size_t count)
{
	struct bytes whole = pack_all(count);
	struct unpacker unpacker = { 0 };
	union block block;
	size_t i;

	assert_true(unpack_start(&unpacker, whole.data, whole.size));
	for (i = 0; i < count; i++) {
		assert_int_equal(unpack_block(&unpacker, block.bytes), blocks[i].head.used);
		assert_memory_equal(&block, &blocks[i], blocks[i].head.used);
	}
	assert_int_equal(unpack_block(&unpacker, block.bytes), 0);
	unpack_free(&unpacker);
	bytes_free(&whole);
}

static void columns_give_back_any_records(void **state)
{
	size_t round, i;

	for (round = 0; round < 20; round++) {
		for (i = 0; i < NR_BLOCKS; i++)
			fill(&blocks[i]);
		check_round_trip(NR_BLOCKS);
	}
}

static void columns_outlast_the_table_of_shapes(void **state)
{
	u32 func = 0;
	size_t i;

	for (i = 0; i < NR_BLOCKS; i++) {
		block_begin(&blocks[i], 0, 0);
		while (blocks[i].head.used < KFT_BLOCK_SIZE - 16) {
			func++;
			RECORD(&blocks[i], KFT_REC_ENTRY, 0, STAMP(func, 0), func, 8);
		}
	}
	assert_true(func > SHAPES_MAX);
	check_round_trip(NR_BLOCKS);
}

/* This has few assertions, and relies on the sanitizers to catch a bad access. */
static void columns_survive_damage(void **state)
{
	struct unpacker unpacker = { 0 };
	unsigned int refused = 0, round;
	struct bytes whole;
	union block block;

	fill(&blocks[0]);
	fill(&blocks[1]);
	whole = pack_all(2);
	for (round = 0; round < 20000; round++) {
		u8 *byte = whole.data + random() % (round % 2 ? whole.size : 600), before = *byte;
		int got;

		*byte = (u8)random();
		unpack_start(&unpacker, whole.data, whole.size);
		while ((got = unpack_block(&unpacker, block.bytes)) > 0)
			assert_in_range(got, sizeof(block.head), KFT_BLOCK_SIZE);
		refused += got < 0;
		*byte = before;
	}
	assert_true(refused > 100);
	unpack_free(&unpacker);
	bytes_free(&whole);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(columns_give_back_any_records),
		cmocka_unit_test(columns_outlast_the_table_of_shapes),
		cmocka_unit_test(columns_survive_damage),
	};

	return cmocka_run_group_tests_name("columns", tests, NULL, NULL);
}
