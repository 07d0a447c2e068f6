// SPDX-License-Identifier: GPL-2.0
/* Decoding blocks into events, including damaged blocks. */
#include "base/memory.h"
#include "tests/blocks.h"
#include "tests/test.h"

static union block block;
static struct kft_decoder decoder;
static struct kft_event event;

static int load(void)
{
	memset(&decoder, 0, sizeof(decoder));
	return kft_decoder_load(&decoder, &block, sizeof(block));
}

static void expect(u16 type)
{
	assert_int_equal(kft_decode(&decoder, &event), 1);
	assert_int_equal(event.type, type);
}

static void expect_gap(u64 count, u16 causes, u64 ns, u64 until_ns)
{
	expect(KFT_REC_LOST);
	assert_int_equal(event.count, count);
	assert_int_equal(event.causes, causes);
	assert_int_equal(event.ns, ns);
	assert_int_equal(event.until_ns, until_ns);
}

static void expect_damage(void)
{
	assert_int_equal(load(), 0);
	assert_int_equal(kft_decode(&decoder, &event), -EBADMSG);
}

static void add_entry(u32 ticks)
{
	RECORD(&block, KFT_REC_ENTRY, 0, STAMP(ticks, 0x100), 0x10, 0x20);
}

static void decode_entry(void **state)
{
	block_begin(&block, 3, 1000);
	RECORD(&block, KFT_REC_ENTRY, KFT_STATE_IRQS_OFF, STAMP(5, 0x123), (u32)-16,
	       KFT_ADDRESS_ESCAPE, WIDE(0xffff800000001234), WIDE(1), WIDE(~0ULL));
	assert_int_equal(load(), 0);
	expect(KFT_REC_ENTRY);
	assert_int_equal(event.ns, 1005);
	assert_int_equal(event.cpu, 3);
	assert_int_equal(event.tid, 8);
	assert_int_equal(event.pid, 7);
	assert_string_equal(event.comm, "cat");
	assert_int_equal(event.state, KFT_STATE_IRQS_OFF);
	assert_int_equal(event.stamp & KFT_POSITION_MASK, 0x123);
	assert_int_equal(event.func, TEXT_BASE - 16);
	assert_int_equal(event.caller, 0xffff800000001234);
	assert_int_equal(event.nr_args, 2);
	assert_int_equal(kft_word64(event.args, 1), ~0ULL);
	assert_null(event.frames);
	assert_int_equal(kft_decode(&decoder, &event), 0);
}

static void decode_time_across_the_wrap_and_never_backwards(void **state)
{
	block_begin(&block, 0, 0);
	block.head.tick_ns = 5ULL << 31;
	RECORD(&block, KFT_REC_CLOCK, 0, STAMP(0xffffe, 0xfff), WIDE(1000));
	add_entry(2);
	RECORD(&block, KFT_REC_CLOCK, 0, STAMP(2, 0), WIDE(1009));
	add_entry(2);
	load();
	expect(KFT_REC_ENTRY);
	assert_int_equal(event.ns, 1010);
	expect(KFT_REC_ENTRY);
	assert_int_equal(event.ns, 1010);
}

static void decode_exit_with_the_stamp_of_its_call(void **state)
{
	u32 stamp;

	block_begin(&block, 0, 0);
	RECORD(&block, KFT_REC_CALL, 0, STAMP(10, 0x40), 0x10, 0x20, 3 | 0x22 << 16, WIDE(9));
	RECORD(&block, KFT_REC_EXIT, 0, STAMP(35, 0x40), 0x10, 3, WIDE(25), WIDE(-22));
	load();
	expect(KFT_REC_CALL);
	assert_int_equal(event.depth, 3);
	assert_int_equal(kft_event_level(&event), 2);
	assert_int_equal(event.nr_args, 1);
	stamp = event.stamp;
	expect(KFT_REC_EXIT);
	assert_int_equal(event.stamp, stamp);
	assert_int_equal(event.duration_ns, 25);
	assert_int_equal(event.retval, -22);
}

static void decode_stack_by_reference_to_a_skipped_event(void **state)
{
	u16 stack;

	block_begin(&block, 0, 0);
	add_entry(1);
	stack = RECORD(&block, KFT_REC_STACK, KFT_STACK_CUT, FRAME(0x20, 0xf05),
		       FRAME(0x30, KFT_FRAME_NO_POSITION | KFT_FRAME_INTERRUPTED));
	add_entry(2);
	block_add(&block, KFT_REC_STACK_REF, stack, "", 0);
	block.head.skip = 1;
	load();
	expect(KFT_REC_ENTRY);
	assert_int_equal(event.ns, 2);
	assert_int_equal(event.nr_frames, 2);
	assert_int_equal(event.stack_flags, KFT_STACK_CUT);
	assert_int_equal(kft_event_frame(&event, 0).address, TEXT_BASE + 0x20);
	assert_int_equal(kft_event_frame(&event, 0).position, 5);
	assert_false(kft_event_frame(&event, 0).interrupted);
	assert_int_equal(kft_event_frame(&event, 1).position, -1);
	assert_true(kft_event_frame(&event, 1).interrupted);
}

static void decode_values_and_pass_over_unknown_records(void **state)
{
	struct kft_fetched value;
	unsigned int offset = 0;

	block_begin(&block, 0, 0);
	RECORD(&block, KFT_REC_FIRST_EVENT - 1, 0, 1, 2);
	add_entry(1);
	RECORD(&block, 200, 0, 1);
	RECORD(&block, KFT_REC_VALUES, 0, 6, 2, 'h' | 'i' << 8, KFT_VALUE_FAULT << 16, 99);
	load();
	expect(KFT_REC_ENTRY);
	assert_int_equal(event.layout, 6);
	assert_true(kft_event_value(&event, &offset, &value));
	assert_int_equal(value.size, 2);
	assert_memory_equal(value.data, "hi", 2);
	assert_true(kft_event_value(&event, &offset, &value));
	assert_int_equal(value.status, KFT_VALUE_FAULT);
	assert_false(kft_event_value(&event, &offset, &value));
}

static void decode_each_gap_where_it_fell(void **state)
{
	block_begin(&block, 0, 100);
	block.head.overwritten = 40;
	block.head.lost_start = 10;
	add_entry(1);
	RECORD(&block, KFT_REC_LOST, 1 << KFT_LOST_SHED, WIDE(13));
	add_entry(9);
	block.head.lost_end = 20;
	block.head.causes = 1 << KFT_LOST_FULL;
	block.head.read_ns = 500;
	load();
	expect_gap(40, KFT_GAP_OVERWRITTEN, 0, 101);
	expect(KFT_REC_ENTRY);
	expect_gap(3, 1 << KFT_LOST_SHED, 101, 109);
	expect(KFT_REC_ENTRY);
	expect_gap(7, 1 << KFT_LOST_FULL, 109, 500);
	assert_int_equal(kft_decode(&decoder, &event), 0);
}

static void decode_refuses_bad_heads(void **state)
{
	block_init(&block, 0);
	assert_int_equal(kft_decoder_load(&decoder, &block, sizeof(block.head) - 1), -EBADMSG);
	block.head.version = KFT_BLOCK_VERSION_2 + 1;
	assert_int_equal(load(), -EPROTONOSUPPORT);
	block_init(&block, 0);
	block.head.magic++;
	assert_int_equal(load(), -EBADMSG);
	block_init(&block, 0);
	block.head.used = KFT_BLOCK_SIZE + 4;
	assert_int_equal(load(), -EBADMSG);
	block_init(&block, 0);
	block.head.skip = 1;
	assert_int_equal(load(), -EBADMSG);
}

static void decode_refuses_bad_records(void **state)
{
	block_init(&block, 0);
	add_entry(1);			/* no clock and no task */
	expect_damage();

	block_begin(&block, 0, 0);
	block.head.used += 4;		/* a length of zero */
	expect_damage();

	block_begin(&block, 0, 0);
	add_entry(1);
	block.head.used -= 4;
	expect_damage();

	block_begin(&block, 0, 0);
	RECORD(&block, KFT_REC_MARKER, 0, STAMP(1, 0), 5, 0);
	expect_damage();

	block_begin(&block, 0, 0);
	RECORD(&block, KFT_REC_FIRST_ATTACHMENT - 1, 0, STAMP(1, 0));
	expect_damage();

	block_begin(&block, 0, 0);
	add_entry(1);
	block_add(&block, KFT_REC_STACK_REF, block.head.head_size, "", 0);
	expect_damage();
}

static void assert_within(const void *part, size_t size, const u8 *copy, size_t used)
{
	if (size)
		assert_true((const u8 *)part >= copy && (const u8 *)part + size <= copy + used);
}

/* The copy has no slack, so that the sanitizer sees any read past the end. */
static void decode_stays_inside_mutated_blocks(void **state)
{
	unsigned int seed = 1, round, events = 0, refusals = 0;
	size_t used;
	u16 stack;

	block_begin(&block, 0, 0);
	add_entry(1);
	stack = RECORD(&block, KFT_REC_STACK, 0, FRAME(1, 2), FRAME(3, 4));
	RECORD(&block, KFT_REC_LOST, 1, WIDE(5));
	block_marker(&block, 2, "hello");
	block_add(&block, KFT_REC_STACK_REF, stack, "", 0);
	RECORD(&block, KFT_REC_VALUES, 0, 1, 4, 7);
	used = block.head.used;

	for (round = 0; round < 100000; round++) {
		u8 *copy = memcpy(xcalloc(used, 1), &block, used);
		unsigned int i, steps = 0;
		int got;

		for (i = 0; i <= round % 4; i++)
			copy[rand_r(&seed) % used] = (u8)(rand_r(&seed) % (round & 4 ? 256 : 40));
		got = kft_decoder_load(&decoder, copy, used);
		while (got >= 0 && (got = kft_decode(&decoder, &event)) > 0) {
			assert_true(++steps < used);
			assert_within(event.args, event.nr_args * 8UL, copy, used);
			assert_within(event.frames, event.nr_frames * 8UL, copy, used);
			assert_within(event.values, event.values_size, copy, used);
			assert_within(event.text, event.text_size, copy, used);
			assert_non_null(memchr(event.comm, 0, sizeof(event.comm)));
		}
		events += steps;
		refusals += got < 0;
		free(copy);
	}
	assert_true(events > 10000 && refusals > 10000);
}

static void decode_state_as_ftrace_shows_it(void **state)
{
	char text[6];

	kft_state_text(0, text);
	assert_string_equal(text, ".....");
	kft_state_text(KFT_STATE_IRQS_OFF | KFT_STATE_RESCHED | KFT_STATE_HARDIRQ | 0x1a, text);
	assert_string_equal(text, "dNha1");
	kft_state_text(KFT_STATE_BH_OFF | KFT_STATE_SOFTIRQ, text);
	assert_string_equal(text, "b.s..");
	kft_state_text(KFT_STATE_NMI | KFT_STATE_HARDIRQ, text);
	assert_string_equal(text, "..Z..");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(decode_entry),
		cmocka_unit_test(decode_time_across_the_wrap_and_never_backwards),
		cmocka_unit_test(decode_exit_with_the_stamp_of_its_call),
		cmocka_unit_test(decode_stack_by_reference_to_a_skipped_event),
		cmocka_unit_test(decode_values_and_pass_over_unknown_records),
		cmocka_unit_test(decode_each_gap_where_it_fell),
		cmocka_unit_test(decode_refuses_bad_heads),
		cmocka_unit_test(decode_refuses_bad_records),
		cmocka_unit_test(decode_stays_inside_mutated_blocks),
		cmocka_unit_test(decode_state_as_ftrace_shows_it),
	};

	return cmocka_run_group_tests_name("decode", tests, NULL, NULL);
}
