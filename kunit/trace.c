// SPDX-License-Identifier: GPL-2.0
#include "trace.h"

struct test_trace trace;

void trace_start(struct kunit *test)
{
	unsigned int own = cpumask_first(cpu_online_mask), cpu;

	KUNIT_ASSERT_EQ(test, set_cpus_allowed_ptr(current, cpumask_of(own)), 0);
	for_each_possible_cpu(cpu)
		per_cpu(kft_cpus, cpu) = (struct kft_cpu){ .self = per_cpu_ptr(&kft_cpus, cpu) };
	memset(&trace, 0, sizeof(trace));
	memset(trace.blocks, 0xa5, sizeof(trace.blocks));
	trace.cpu = per_cpu_ptr(&kft_cpus, own);
	trace.cpu->memory = &trace.memory;
	kft_ring_init(&trace.cpu->ring, trace.blocks, TRACE_BLOCKS, false);
	kft_record_reset(trace.cpu);

	/* No CLOCK record expires, so the records do not depend on the machine's speed. */
	kft_clock_init();
	trace.cpu->clock_offset = kft_clock.offset;
	kft_clock.span = U64_MAX;
	kft_clock.shortest_span = U64_MAX;
	kft_clock.longest_span = 0;
	kft_clock.fast_span = U64_MAX;
}

static bool next_block(struct kunit *test)
{
	if (!kft_ring_read(&trace.cpu->ring, &trace.cursor, (void *)trace.bytes))
		return false;
	kft_ring_release(&trace.cpu->ring, &trace.cursor);
	trace.block.magic = KFT_BLOCK_MAGIC;
	trace.block.version = KFT_BLOCK_VERSION;
	trace.block.head_size = sizeof(trace.block);
	trace.block.text_base = KFT_TEXT_BASE;
	trace.block.tick_ns = kft_clock.tick_ns;
	KUNIT_ASSERT_EQ(test, kft_decoder_load(&trace.decoder, trace.bytes, KFT_BLOCK_SIZE), 0);
	return true;
}

bool trace_next(struct kunit *test)
{
	int found;

	do {
		found = kft_decode(&trace.decoder, &trace.event);
		KUNIT_ASSERT_GE(test, found, 0);
	} while (!found && next_block(test));
	return found;
}

const struct kft_event *trace_take(struct kunit *test, u16 type)
{
	KUNIT_ASSERT_TRUE(test, trace_next(test));
	KUNIT_ASSERT_EQ(test, trace.event.type, type);
	return &trace.event;
}

void trace_take_gap(struct kunit *test, u64 count, u16 causes)
{
	trace_take(test, KFT_REC_LOST);
	KUNIT_EXPECT_EQ(test, trace.event.count, count);
	KUNIT_EXPECT_EQ(test, trace.event.causes, causes);
}
