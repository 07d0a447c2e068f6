// SPDX-License-Identifier: GPL-2.0
/* Tests the record writers of ring/record.c and ring/stacks.c, by decoding what they write. */
#include <linux/delay.h>
#include <linux/sched/task.h>

#include "suites.h"
#include "trace.h"

#define FUNC		(KFT_TEXT_BASE - 0x1000)
#define CALLER		(KFT_TEXT_BASE - 0x2000)
/* This has the highest position that a record can hold, so the positions of its callers wrap. */
#define FRAME_ADDR	0x7ff8UL

static struct kft_stack test_stack;

static struct kft_writer enter(void)
{
	preempt_disable();
	return (struct kft_writer){ trace.cpu, kft_ring_enter(&trace.cpu->ring), kft_state() };
}

static void leave(const struct kft_writer *writer)
{
	kft_leave(writer);
	preempt_enable();
}

/* Writes an entry with one argument. Returns whether it was stored. */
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
		res.words[1] = kft_stamp(res.ticks, FRAME_ADDR);
		kft_put64(kft_put_address(kft_put_address(res.words + 2, func), caller), arg);
	}
	leave(&writer);
	return stored;
}

static bool put(u64 arg)
{
	return put_entry(FUNC, CALLER, arg, NULL);
}

static bool put_with_stack(u64 arg)
{
	return put_entry(FUNC, CALLER, arg, &test_stack);
}

static void make_stack(unsigned int count)
{
	unsigned int i;

	test_stack.count = count;
	for (i = 0; i < count; i++)
		test_stack.frames[i] = kft_frame(CALLER - 16 * i, FRAME_ADDR + 32 * i, FRAME_ADDR);
}

static void take_entry(struct kunit *test, u64 arg)
{
	trace_take(test, KFT_REC_ENTRY);
	KUNIT_ASSERT_EQ(test, trace.event.nr_args, 1);
	KUNIT_ASSERT_EQ(test, kft_word64(trace.event.args, 0), arg);
}

static void take_with_stack(struct kunit *test, u64 arg)
{
	take_entry(test, arg);
	KUNIT_ASSERT_NOT_NULL(test, trace.event.frames);
	KUNIT_ASSERT_EQ(test, trace.event.nr_frames, test_stack.count);
	KUNIT_ASSERT_EQ(test, trace.event.stack_flags, test_stack.flags);
	KUNIT_ASSERT_EQ(test, memcmp(trace.event.frames, test_stack.frames,
				     test_stack.count * sizeof(u64)), 0);
}

/* Counts the records of @type in the last block that was read. */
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

static void context_is_recorded_once(struct kunit *test)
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
	KUNIT_EXPECT_FALSE(test, trace_next(test));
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

static void new_comm_is_recorded(struct kunit *test)
{
	static const char *const names[] = { "first", "long_name_one", "long_name_two" };
	unsigned int i;

	/* KUnit runs each case in a new thread, so the name need not be restored. */
	for (i = 0; i < ARRAY_SIZE(names); i++) {
		task_lock(current);
		strscpy_pad(current->comm, names[i], sizeof(current->comm));
		task_unlock(current);
		put(i);
		take_entry(test, i);
		KUNIT_EXPECT_STREQ(test, &trace.event.comm[0], names[i]);
	}
}

/* Each sleep is longer than a CLOCK record is valid, and than a stamp's 20 bits can count. */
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

/* A suspend resets the counter, or stops the kernel's clock while the counter runs on. */
static void times_after_the_counter_jumps(struct kunit *test)
{
	static const s64 jumps[] = { BIT_ULL(50), -BIT_ULL(51), BIT_ULL(24), -BIT_ULL(24) };
	unsigned int i;

	for (i = 0; i < ARRAY_SIZE(jumps); i++) {
		u64 before = ktime_get_mono_fast_ns(), ns, ticks;

		kft_clock.offset += jumps[i];
		trace.cpu->clock_offset += jumps[i];
		preempt_disable();
		ticks = kft_ticks_and_ns(trace.cpu, &ns);
		preempt_enable();
		KUNIT_EXPECT_EQ(test, ns, mul_u64_u64_shr(ticks, kft_clock.tick_ns, 32));
		KUNIT_EXPECT_GE(test, ns, before);
		KUNIT_EXPECT_LE(test, ns, ktime_get_mono_fast_ns());
	}
}

/* A time daemon has slowed the kernel's clock, so that ours is 0.2 ms ahead of it. */
static void time_never_goes_back_on_a_cpu(struct kunit *test)
{
	u64 ahead = kft_clock.per_ms / 5, first, second, third, ns, now;
	struct kft_cpu other = {};
	unsigned int i;

	kft_clock_init();
	for (i = 0; i < 8; i++) {
		preempt_disable();
		kft_clock.offset += ahead;
		trace.cpu->clock_offset = kft_clock.offset;
		first = kft_ticks(trace.cpu);
		kft_ticks_and_ns(&other, &ns);
		second = kft_ticks(trace.cpu);
		trace.cpu->corrected_ticks = second;
		third = kft_ticks_and_ns(trace.cpu, &ns);
		now = ktime_get_mono_fast_ns();
		preempt_enable();
		KUNIT_EXPECT_GE_MSG(test, second, first, "after another CPU's correction");
		KUNIT_EXPECT_GE_MSG(test, third, second, "after this CPU's correction");
		KUNIT_EXPECT_LT(test, ns, now + kft_ticks_to_ns(ahead) / 2);
	}
}

static void state_is_that_of_the_traced_code(struct kunit *test)
{
	/* Without CONFIG_PREEMPT_COUNT, the kernel does not count preempt_disable(). */
	static const u16 states[] = {
		0, 2 * PREEMPT_DISABLE_OFFSET | KFT_STATE_IRQS_OFF, KFT_STATE_BH_OFF, 1 << 4
	};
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
		/* x86-64 has no text above KFT_TEXT_BASE, so such an address counts as far. */
		{ 0, IS_ENABLED(CONFIG_X86_64) ? 12 : 4 },
		{ S32_MAX, IS_ENABLED(CONFIG_X86_64) ? 12 : 4 },
		{ S32_MIN, 12 },	/* in range, but equal to KFT_ADDRESS_ESCAPE */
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
		trace_take(test, KFT_REC_MARKER);
		KUNIT_ASSERT_EQ(test, trace.event.text_size, length);
		KUNIT_EXPECT_EQ(test, memcmp(trace.event.text, text, length), 0);
		KUNIT_EXPECT_NULL(test, memchr_inv(trace.event.text + length, 0, -length % 4));
	}
}

static void frames_keep_address_and_position(struct kunit *test)
{
	struct kft_frame frame;

	make_stack(3);
	test_stack.frames[2] = kft_interrupted_frame(FUNC);
	put_with_stack(0);
	take_with_stack(test, 0);
	frame = kft_event_frame(&trace.event, 1);
	KUNIT_EXPECT_EQ(test, frame.address, CALLER - 16);
	KUNIT_EXPECT_EQ(test, frame.position, kft_position(FRAME_ADDR + 32));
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
	for (i = 0; i <= test_stack.count; i++) {
		if (i < test_stack.count)
			test_stack.frames[i]++;
		else
			test_stack.flags = KFT_STACK_CUT;
		put_with_stack(1);
		put_with_stack(2);
		take_with_stack(test, 1);
		take_with_stack(test, 2);
		KUNIT_EXPECT_EQ(test, count_records(KFT_REC_STACK), i + 1);
		KUNIT_EXPECT_EQ(test, count_records(KFT_REC_STACK_REF), i + 1);
	}
}

static void throttled_stack_is_marked(struct kunit *test)
{
	test_stack.flags = KFT_STACK_SHED;
	put_with_stack(0);
	put_with_stack(1);
	take_with_stack(test, 0);
	take_with_stack(test, 1);
}

/* The first TASK, CLOCK and STACK records are overwritten, so later blocks must repeat them. */
static void blocks_decode_after_overwriting(struct kunit *test)
{
	const u64 total = 3000;
	u64 i;

	trace.cpu->ring.overwrite = true;
	make_stack(KFT_STACK_MAX_FRAMES);
	for (i = 0; i < total; i++)
		put_with_stack(i);
	i = kft_ring_expired(&trace.cpu->ring);
	trace_take_gap(test, i, KFT_GAP_OVERWRITTEN);
	for (; i < total; i++) {
		take_with_stack(test, i);
		KUNIT_ASSERT_EQ(test, trace.event.tid, current->pid);
	}
	KUNIT_EXPECT_GT(test, count_records(KFT_REC_STACK_REF), 0);
	KUNIT_EXPECT_FALSE(test, trace_next(test));
}

static void losses_are_marked_in_place(struct kunit *test)
{
	put(1);
	kft_lose(trace.cpu, KFT_LOST_SHED, 3);
	kft_lose(trace.cpu, KFT_LOST_NESTED, 1);
	put(2);
	put(3);
	kft_lose(trace.cpu, KFT_LOST_MISSED, 2);

	take_entry(test, 1);
	trace_take_gap(test, 4, BIT(KFT_LOST_SHED) | BIT(KFT_LOST_NESTED));
	take_entry(test, 2);
	take_entry(test, 3);
	trace_take_gap(test, 2, BIT(KFT_LOST_MISSED));
	KUNIT_EXPECT_EQ(test, local64_read(&trace.cpu->counters[KFT_LOST_SHED]), 3);

	/* This writes a LOST record for the last gap, which must not be reported twice. */
	put(4);
	take_entry(test, 4);
	KUNIT_EXPECT_FALSE(test, trace_next(test));
}

static void full_ring_is_marked_in_place(struct kunit *test)
{
	u64 stored = 0, i;

	while (stored < TRACE_BLOCKS * KFT_BLOCK_SIZE && put(stored))
		stored++;
	KUNIT_EXPECT_FALSE(test, put(0));
	take_entry(test, 0);	/* frees one block */
	KUNIT_EXPECT_TRUE(test, put(stored));
	for (i = 1; i < stored; i++)
		take_entry(test, i);
	trace_take_gap(test, 2, BIT(KFT_LOST_FULL));
	take_entry(test, stored);
	KUNIT_EXPECT_FALSE(test, trace_next(test));
}

static void nested_events_wait_for_the_outer_writer(struct kunit *test)
{
	struct kft_writer outer;
	u64 visible;

	make_stack(4);
	outer = enter();
	put_with_stack(1);
	put_with_stack(2);
	visible = kft_ring_end(&trace.cpu->ring).events;
	leave(&outer);
	KUNIT_EXPECT_EQ(test, visible, 0);
	take_with_stack(test, 1);
	take_with_stack(test, 2);
}

static int record_init(struct kunit *test)
{
	memset(&test_stack, 0, sizeof(test_stack));
	trace_start(test);
	return 0;
}

static struct kunit_case record_cases[] = {
	KUNIT_CASE(context_is_recorded_once),
	KUNIT_CASE(another_task_is_named),
	KUNIT_CASE(new_comm_is_recorded),
	KUNIT_CASE(times_without_a_counter),
	KUNIT_CASE(times_with_a_clock_record_each),
	KUNIT_CASE(times_after_the_counter_jumps),
	KUNIT_CASE(time_never_goes_back_on_a_cpu),
	KUNIT_CASE(state_is_that_of_the_traced_code),
	KUNIT_CASE(far_addresses_are_escaped),
	KUNIT_CASE(text_is_padded_with_zeroes),
	KUNIT_CASE(frames_keep_address_and_position),
	KUNIT_CASE(only_an_equal_stack_is_a_reference),
	KUNIT_CASE(throttled_stack_is_marked),
	KUNIT_CASE(blocks_decode_after_overwriting),
	KUNIT_CASE(losses_are_marked_in_place),
	KUNIT_CASE(full_ring_is_marked_in_place),
	KUNIT_CASE(nested_events_wait_for_the_outer_writer),
	{}
};

struct kunit_suite record_suite = {
	.name = "kftrace_record",
	.init = record_init,
	.test_cases = record_cases,
};
