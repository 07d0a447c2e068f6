// SPDX-License-Identifier: GPL-2.0
/* Events written by record.c into a ring of the test's own, and read back by decode.c. */
#include <kunit/test.h>
#include <linux/delay.h>
#include <linux/sched/task.h>

#include "lib/decode.h"
#include "ring/record.h"
#include "suites.h"

#define BLOCKS		3
#define FUNC		(KFT_TEXT_BASE - 0x1000)
#define CALLER		(KFT_TEXT_BASE - 0x2000)
#define PLACE		0x7ff8UL	/* the last position, so that a frame's wraps */

static struct {
	struct kft_cpu cpu;
	struct kft_cpu_memory memory;
	struct kft_cursor cursor;
	struct kft_decoder decoder;
	struct kft_event event;		/* the last one decoded */
	struct kft_stack stack;
	u64 blocks[BLOCKS * KFT_BLOCK_SIZE / 8];
	union {
		struct kft_block block;	/* the last one read */
		u8 bytes[KFT_BLOCK_SIZE];
	};
} trace;

static struct kft_writer enter(void)
{
	preempt_disable();
	return (struct kft_writer){ &trace.cpu, kft_ring_enter(&trace.cpu.ring), kft_state(1) };
}

static void leave(const struct kft_writer *writer)
{
	kft_leave(writer);
	preempt_enable();
}

/* An entry with one argument. Returns whether it was stored. */
static bool put_entry(unsigned long func, unsigned long caller, u64 arg,
		      const struct kft_stack *stack)
{
	u32 size = 16 + kft_address_size(func) + kft_address_size(caller);
	struct kft_writer writer = enter();
	struct kft_reservation res;
	bool stored = stack ? kft_reserve_with_stack(&writer, size, stack, &res) :
			      kft_reserve(&writer, size, &res);

	if (stored) {
		res.words[0] = kft_first_word(KFT_REC_ENTRY, size, writer.state);
		res.words[1] = kft_stamp(res.ticks, PLACE);
		kft_put64(kft_put_address(kft_put_address(res.words + 2, func), caller), arg);
	}
	leave(&writer);
	return stored;
}

static bool put(u64 arg)
{
	return put_entry(FUNC, CALLER, arg, NULL);
}

static bool put_stacked(u64 arg)
{
	return put_entry(FUNC, CALLER, arg, &trace.stack);
}

static void make_stack(unsigned int count)
{
	unsigned int i;

	trace.stack.count = count;
	for (i = 0; i < count; i++)
		trace.stack.frames[i] = kft_frame(CALLER - 16 * i, PLACE + 32 * i, PLACE);
}

static bool next_block(struct kunit *test)
{
	if (!kft_ring_read(&trace.cpu.ring, &trace.cursor, (void *)trace.bytes))
		return false;
	kft_ring_release(&trace.cpu.ring, &trace.cursor);
	trace.block.magic = KFT_BLOCK_MAGIC;
	trace.block.version = KFT_BLOCK_VERSION;
	trace.block.head_size = sizeof(trace.block);
	trace.block.text_base = KFT_TEXT_BASE;
	trace.block.tick_ns = kft_clock.tick_ns;
	KUNIT_ASSERT_EQ(test, kft_decoder_load(&trace.decoder, trace.bytes, KFT_BLOCK_SIZE), 0);
	return true;
}

static bool next_event(struct kunit *test)
{
	int found;

	do {
		found = kft_decode(&trace.decoder, &trace.event);
		KUNIT_ASSERT_GE(test, found, 0);
	} while (!found && next_block(test));
	return found;
}

static void take_entry(struct kunit *test, u64 arg)
{
	KUNIT_ASSERT_TRUE(test, next_event(test));
	KUNIT_ASSERT_EQ(test, trace.event.type, KFT_REC_ENTRY);
	KUNIT_ASSERT_EQ(test, trace.event.nr_args, 1);
	KUNIT_ASSERT_EQ(test, kft_word64(trace.event.args, 0), arg);
}

static void take_stacked(struct kunit *test, u64 arg)
{
	take_entry(test, arg);
	KUNIT_ASSERT_NOT_NULL(test, trace.event.frames);
	KUNIT_ASSERT_EQ(test, trace.event.nr_frames, trace.stack.count);
	KUNIT_ASSERT_EQ(test, trace.event.stack_flags, trace.stack.flags);
	KUNIT_ASSERT_EQ(test, memcmp(trace.event.frames, trace.stack.frames,
				     trace.stack.count * sizeof(u64)), 0);
}

static void take_gap(struct kunit *test, u64 count, u16 causes)
{
	KUNIT_ASSERT_TRUE(test, next_event(test));
	KUNIT_ASSERT_EQ(test, trace.event.type, KFT_REC_LOST);
	KUNIT_EXPECT_EQ(test, trace.event.count, count);
	KUNIT_EXPECT_EQ(test, trace.event.causes, causes);
}

/* In the last block read. */
static unsigned int count_records(u8 type)
{
	const struct kft_record *record;
	unsigned int offset, count = 0;

	for (offset = sizeof(trace.block); offset < trace.block.used; offset += record->words * 4) {
		record = (const void *)(trace.bytes + offset);
		if (!record->words)
			break;
		count += record->type == type;
	}
	return count;
}

static void context_is_told_once(struct kunit *test)
{
	put(1);
	put(U64_MAX);
	take_entry(test, 1);
	take_entry(test, U64_MAX);
	KUNIT_EXPECT_EQ(test, trace.event.func, FUNC);
	KUNIT_EXPECT_EQ(test, trace.event.caller, CALLER);
	KUNIT_EXPECT_EQ(test, trace.event.stamp & KFT_POSITION_MASK, KFT_POSITION_MASK);
	KUNIT_EXPECT_EQ(test, trace.event.tid, current->pid);
	KUNIT_EXPECT_EQ(test, trace.event.pid, current->tgid);
	KUNIT_EXPECT_STREQ(test, &trace.event.comm[0], &current->comm[0]);
	KUNIT_EXPECT_NULL(test, trace.event.frames);
	KUNIT_EXPECT_EQ(test, count_records(KFT_REC_CLOCK), 1);
	KUNIT_EXPECT_EQ(test, count_records(KFT_REC_TASK), 1);
	KUNIT_EXPECT_FALSE(test, next_event(test));
}

static int put_own_tid(void *tid)
{
	*(pid_t *)tid = current->pid;
	return put(current->pid);
}

static void another_task_is_named(struct kunit *test)
{
	pid_t other;

	put(1);
	KUNIT_ASSERT_EQ(test, smp_call_on_cpu(raw_smp_processor_id(), put_own_tid, &other, 0), 1);
	put(2);
	take_entry(test, 1);
	take_entry(test, other);
	KUNIT_EXPECT_EQ(test, trace.event.tid, other);
	take_entry(test, 2);
	KUNIT_EXPECT_EQ(test, trace.event.tid, current->pid);
}

static void new_name_is_told(struct kunit *test)
{
	static const char *const names[] = { "first", "long_name_one", "long_name_two" };
	unsigned int i;

	/* The thread is this case's own. */
	for (i = 0; i < ARRAY_SIZE(names); i++) {
		task_lock(current);
		strscpy_pad(current->comm, names[i], sizeof(current->comm));
		task_unlock(current);
		put(i);
		take_entry(test, i);
		KUNIT_EXPECT_STREQ(test, &trace.event.comm[0], names[i]);
	}
}

/* The pauses outlast both a CLOCK record and a stamp's 20 bits. */
static void expect_true_times(struct kunit *test)
{
	unsigned int i;

	for (i = 0; i < 12; i++) {
		u64 before = ktime_get_mono_fast_ns(), after;

		put(i);
		after = ktime_get_mono_fast_ns();
		take_entry(test, i);
		KUNIT_EXPECT_GE(test, trace.event.ns, before);
		KUNIT_EXPECT_LE(test, trace.event.ns, after);
		if (i % 4 == 3)
			fsleep(3000);
	}
	KUNIT_EXPECT_GE(test, count_records(KFT_REC_CLOCK), 3);
}

static void times_without_a_counter(struct kunit *test)
{
	kft_clock = (struct kft_clock){ .span = NSEC_PER_MSEC, .tick_ns = 1ULL << 32 };
	expect_true_times(test);
}

static void times_with_a_clock_record_each(struct kunit *test)
{
	kft_clock.fast_span = 1;
	kft_clock.span = 0;
	expect_true_times(test);
}

/* A sleep resets the counter, or stops the kernel's clock while the counter runs on. */
static void times_after_the_counter_jumps(struct kunit *test)
{
	static const s64 jumps[] = { BIT_ULL(50), -BIT_ULL(51), BIT_ULL(24), -BIT_ULL(24) };
	unsigned int i;

	for (i = 0; i < ARRAY_SIZE(jumps); i++) {
		u64 before = ktime_get_mono_fast_ns(), ns, ticks;

		kft_clock.offset += jumps[i];
		preempt_disable();
		ticks = kft_ticks_and_ns(&ns);
		preempt_enable();
		KUNIT_EXPECT_EQ(test, ns, mul_u64_u64_shr(ticks, kft_clock.tick_ns, 32));
		KUNIT_EXPECT_GE(test, ns, before);
		KUNIT_EXPECT_LE(test, ns, ktime_get_mono_fast_ns());
	}
}

static void state_is_that_of_the_traced_code(struct kunit *test)
{
	static const u16 states[] = { 0, 2 | KFT_STATE_IRQS_OFF, KFT_STATE_BH_OFF, 1 << 4 };
	unsigned int i;

	put(0);
	preempt_disable();
	preempt_disable();
	local_irq_disable();
	put(1);
	local_irq_enable();
	preempt_enable();
	preempt_enable();
	local_bh_disable();
	put(2);
	local_bh_enable();
	migrate_disable();
	put(3);
	migrate_enable();
	for (i = 0; i < ARRAY_SIZE(states); i++) {
		take_entry(test, i);
		KUNIT_EXPECT_EQ(test, trace.event.state & ~KFT_STATE_RESCHED, states[i]);
	}
}

static void far_addresses_are_escaped(struct kunit *test)
{
	static const struct {
		long offset;
		u32 size;
	} cases[] = {
		{ -1, 4 }, { S32_MIN + 1L, 4 },
		/* x86-64 has no text above its base, and spends no test on it. */
		{ 0, IS_ENABLED(CONFIG_X86_64) ? 12 : 4 },
		{ S32_MAX, IS_ENABLED(CONFIG_X86_64) ? 12 : 4 },
		{ S32_MIN, 12 },	/* near, but it reads as the escape */
		{ S32_MIN - 1L, 12 }, { S32_MAX + 1L, 12 }, { 0x123456789abcL, 12 },
	};
	unsigned int i;

	for (i = 0; i < ARRAY_SIZE(cases); i++) {
		unsigned long address = KFT_TEXT_BASE + cases[i].offset;

		KUNIT_EXPECT_EQ(test, kft_address_size(address), cases[i].size);
		put_entry(address, CALLER, i, NULL);
		put_entry(FUNC, address, i, NULL);
		take_entry(test, i);
		KUNIT_EXPECT_EQ(test, trace.event.func, address);
		KUNIT_EXPECT_EQ(test, trace.event.caller, CALLER);
		take_entry(test, i);
		KUNIT_EXPECT_EQ(test, trace.event.caller, address);
	}
}

static void text_is_padded_with_zeroes(struct kunit *test)
{
	static const char text[] = "a\nb\0c\033[2J";
	u32 length;

	for (length = 0; length < sizeof(text); length++) {
		u32 size = 8 + kft_text_size(length);
		struct kft_writer writer = enter();
		struct kft_reservation res;

		if (kft_reserve(&writer, size, &res)) {
			res.words[0] = kft_first_word(KFT_REC_MARKER, size, 0);
			res.words[1] = kft_stamp(res.ticks, 0);
			kft_put_text(res.words + 2, text, length);
		}
		leave(&writer);
		KUNIT_ASSERT_TRUE(test, next_event(test));
		KUNIT_ASSERT_EQ(test, trace.event.type, KFT_REC_MARKER);
		KUNIT_ASSERT_EQ(test, trace.event.text_size, length);
		KUNIT_EXPECT_EQ(test, memcmp(trace.event.text, text, length), 0);
		KUNIT_EXPECT_NULL(test, memchr_inv(trace.event.text + length, 0, -length % 4));
	}
}

static void frames_keep_address_and_position(struct kunit *test)
{
	struct kft_frame frame;

	make_stack(3);
	trace.stack.frames[2] = kft_interrupted_frame(FUNC);
	put_stacked(0);
	take_stacked(test, 0);
	frame = kft_event_frame(&trace.event, 1);
	KUNIT_EXPECT_EQ(test, frame.address, CALLER - 16);
	KUNIT_EXPECT_EQ(test, frame.position, kft_position(PLACE + 32));
	KUNIT_EXPECT_FALSE(test, frame.interrupted);
	frame = kft_event_frame(&trace.event, 2);
	KUNIT_EXPECT_EQ(test, frame.address, FUNC);
	KUNIT_EXPECT_EQ(test, frame.position, -1);
	KUNIT_EXPECT_TRUE(test, frame.interrupted);
}

static void only_an_equal_stack_is_a_reference(struct kunit *test)
{
	unsigned int i;

	put(0);
	take_entry(test, 0);
	make_stack(12);
	/* Each round differs from the last in one frame, or else in the flags. */
	for (i = 0; i <= trace.stack.count; i++) {
		if (i < trace.stack.count)
			trace.stack.frames[i]++;
		else
			trace.stack.flags = KFT_STACK_CUT;
		put_stacked(1);
		put_stacked(2);
		take_stacked(test, 1);
		take_stacked(test, 2);
		KUNIT_EXPECT_EQ(test, count_records(KFT_REC_STACK), i + 1);
		KUNIT_EXPECT_EQ(test, count_records(KFT_REC_STACK_REF), i + 1);
	}
}

static void shed_stack_is_marked(struct kunit *test)
{
	trace.stack.flags = KFT_STACK_SHED;
	put_stacked(0);
	put_stacked(1);
	take_stacked(test, 0);
	take_stacked(test, 1);
}

/* The blocks that told the task, the time and the stack first are all gone. */
static void blocks_decode_after_overwriting(struct kunit *test)
{
	const u64 total = 3000;
	u64 i;

	trace.cpu.ring.overwrite = true;
	make_stack(KFT_STACK_MAX_FRAMES);
	for (i = 0; i < total; i++)
		put_stacked(i);
	i = kft_ring_expired(&trace.cpu.ring);
	take_gap(test, i, KFT_GAP_OVERWRITTEN);
	for (; i < total; i++) {
		take_stacked(test, i);
		KUNIT_ASSERT_EQ(test, trace.event.tid, current->pid);
	}
	KUNIT_EXPECT_GT(test, count_records(KFT_REC_STACK_REF), 0);
	KUNIT_EXPECT_FALSE(test, next_event(test));
}

static void losses_are_marked_in_place(struct kunit *test)
{
	put(1);
	kft_lose(&trace.cpu, KFT_LOST_SHED, 3);
	kft_lose(&trace.cpu, KFT_LOST_NESTED, 1);
	put(2);
	put(3);
	kft_lose(&trace.cpu, KFT_LOST_MISSED, 2);

	take_entry(test, 1);
	take_gap(test, 4, BIT(KFT_LOST_SHED) | BIT(KFT_LOST_NESTED));
	take_entry(test, 2);
	take_entry(test, 3);
	take_gap(test, 2, BIT(KFT_LOST_MISSED));
	KUNIT_EXPECT_EQ(test, local64_read(&trace.cpu.counters[KFT_LOST_SHED]), 3);

	/* Its LOST record repeats a gap that was read while it was still trailing. */
	put(4);
	take_entry(test, 4);
	KUNIT_EXPECT_FALSE(test, next_event(test));
}

static void full_ring_is_marked_in_place(struct kunit *test)
{
	u64 stored = 0, i;

	while (stored < BLOCKS * KFT_BLOCK_SIZE && put(stored))
		stored++;
	KUNIT_EXPECT_FALSE(test, put(0));
	take_entry(test, 0);	/* frees one block */
	KUNIT_EXPECT_TRUE(test, put(stored));
	for (i = 1; i < stored; i++)
		take_entry(test, i);
	take_gap(test, 2, BIT(KFT_LOST_FULL));
	take_entry(test, stored);
	KUNIT_EXPECT_FALSE(test, next_event(test));
}

static void nested_events_wait_for_the_outer_writer(struct kunit *test)
{
	struct kft_writer outer;
	u64 visible;

	make_stack(4);
	outer = enter();
	put_stacked(1);
	put_stacked(2);
	visible = kft_ring_end(&trace.cpu.ring).events;
	leave(&outer);
	KUNIT_EXPECT_EQ(test, visible, 0);
	take_stacked(test, 1);
	take_stacked(test, 2);
}

static int start_trace(struct kunit *test)
{
	memset(&trace, 0, sizeof(trace));
	memset(trace.blocks, 0xa5, sizeof(trace.blocks));
	trace.cpu.memory = &trace.memory;
	kft_ring_init(&trace.cpu.ring, trace.blocks, BLOCKS, false);
	kft_record_reset(&trace.cpu);

	/* No CLOCK record expires, so the records do not depend on the machine's speed. */
	kft_clock_init();
	kft_clock.span = U64_MAX;
	kft_clock.shortest_span = U64_MAX;
	kft_clock.longest_span = 0;
	kft_clock.fast_span = U64_MAX;
	return 0;
}

static struct kunit_case capture_cases[] = {
	KUNIT_CASE(context_is_told_once),
	KUNIT_CASE(another_task_is_named),
	KUNIT_CASE(new_name_is_told),
	KUNIT_CASE(times_without_a_counter),
	KUNIT_CASE(times_with_a_clock_record_each),
	KUNIT_CASE(times_after_the_counter_jumps),
	KUNIT_CASE(state_is_that_of_the_traced_code),
	KUNIT_CASE(far_addresses_are_escaped),
	KUNIT_CASE(text_is_padded_with_zeroes),
	KUNIT_CASE(frames_keep_address_and_position),
	KUNIT_CASE(only_an_equal_stack_is_a_reference),
	KUNIT_CASE(shed_stack_is_marked),
	KUNIT_CASE(blocks_decode_after_overwriting),
	KUNIT_CASE(losses_are_marked_in_place),
	KUNIT_CASE(full_ring_is_marked_in_place),
	KUNIT_CASE(nested_events_wait_for_the_outer_writer),
	{}
};

struct kunit_suite capture_suite = {
	.name = "kftrace_capture",
	.init = start_trace,
	.test_cases = capture_cases,
};
