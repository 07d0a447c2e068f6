/* SPDX-License-Identifier: GPL-2.0 */
/* Writes events into a CPU's ring, with the context records that they need. */
#ifndef KFT_RING_RECORD_H
#define KFT_RING_RECORD_H

#include "clock.h"

#define KFT_NO_TID	(-1)

/* Every event record begins with its first word and a stamp. */
#define KFT_EVENT_HEAD_SIZE	8

/* The room that a writer has taken in the ring for one event. */
struct kft_reservation {
	u32 *words;
	u64 ticks;	/* the time of the event */
	u64 end;	/* the lpos after the event, once kft_reserve_span() has succeeded */
};

static __always_inline u32 kft_first_word(u8 type, u32 size, u16 aux)
{
	return type | size / 4 << 8 | (u32)aux << 16;
}

static __always_inline u32 kft_stamp(u64 ticks, unsigned long frame_addr)
{
	return kft_join_bits(ticks, frame_addr << (32 - KFT_POSITION_BITS - 3), KFT_POSITION_BITS);
}

static __always_inline u32 *kft_put64(u32 *at, u64 value)
{
	__builtin_memcpy(at, &value, sizeof(value));
	return at + 2;
}

static __always_inline u32 kft_address_size(unsigned long address)
{
	return likely(kft_is_near(address)) ? 4 : 12;
}

/* An address is near if it is within 2 GiB of KFT_TEXT_BASE, and so fits one word. */
static __always_inline u32 *kft_put_near_address(u32 *at, unsigned long address)
{
	*at = address - KFT_TEXT_BASE;
	return at + 1;
}

static __always_inline u32 *kft_put_address(u32 *at, unsigned long address)
{
	if (likely(kft_is_near(address)))
		return kft_put_near_address(at, address);
	*at = KFT_ADDRESS_ESCAPE;
	return kft_put64(at + 1, address);
}

/* Begins an event record of @size bytes, and returns where its own fields go. */
static inline u32 *kft_put_event_head(const struct kft_writer *writer,
				      const struct kft_reservation *res, u8 type, u32 size,
				      unsigned long frame_addr)
{
	res->words[0] = kft_first_word(type, size, writer->state);
	res->words[1] = kft_stamp(res->ticks, frame_addr);
	return res->words + 2;
}

static inline u32 kft_text_size(u32 length)
{
	return 4 + ALIGN(length, 4);
}

u32 *kft_put_text(u32 *at, const char *text, u32 length);

/* The body of a TASK record. */
struct kft_task_name {
	pid_t tid, pid;
	char comm[KFT_COMM_LEN];
};

#define KFT_CLOCK_SIZE	16
#define KFT_TASK_SIZE	(4 + sizeof(struct kft_task_name))

static __always_inline u32 *kft_put_clock(u32 *at, u64 ticks, u64 ns)
{
	*at++ = kft_first_word(KFT_REC_CLOCK, KFT_CLOCK_SIZE, READ_ONCE(kft_live.epoch));
	*at++ = kft_stamp(ticks, 0);
	return kft_put64(at, ns);
}

static inline u32 *kft_put_task(u32 *at, const struct kft_task_name *name)
{
	*at = kft_first_word(KFT_REC_TASK, KFT_TASK_SIZE, 0);
	memcpy(at + 1, name, sizeof(*name));
	return at + KFT_TASK_SIZE / 4;
}

static inline void kft_name_current(struct kft_task_name *name)
{
	name->tid = current->pid;
	name->pid = current->tgid;
	memcpy(name->comm, current->comm, KFT_COMM_LEN);
}

static __always_inline u64 kft_comm_word(const struct task_struct *task, unsigned int index)
{
	u64 word;

	__builtin_memcpy(&word, task->comm + 8 * index, sizeof(word));
	return word;
}

/* Whether the last TASK record of this CPU describes the current task. */
static __always_inline bool kft_task_is_named(const struct kft_cpu *cpu)
{
	const struct task_struct *task = current;

	return cpu->tid == task->pid && cpu->comm[0] == kft_comm_word(task, 0) &&
	       cpu->comm[1] == kft_comm_word(task, 1);
}

/*
 * The same for a fast path. It can miss a new name whose two words have the sum of the old one's,
 * until the next CLOCK record is due.
 */
static __always_inline bool kft_task_seems_named(const struct kft_cpu *cpu)
{
	const struct task_struct *task = current;

	return cpu->tid == task->pid &&
	       cpu->comm_sum == kft_comm_word(task, 0) + kft_comm_word(task, 1);
}

/*
 * The fast way to reserve, for the outermost writer only, has two steps. Each returns false, and
 * changes nothing, if the event needs a context record before it or does not fit the block.
 *
 * The first reads the time. With @any_name, it does not matter if the task has been renamed.
 */
static __always_inline bool kft_reserve_begin(struct kft_cpu *cpu, bool any_name,
					      struct kft_reservation *res)
{
	res->end = READ_ONCE(cpu->ring.head);
	/*
	 * The time is read after the head, and the reservation succeeds only if the head has
	 * not moved since. That keeps the events in time order.
	 */
	barrier();
	if (unlikely(any_name ? cpu->tid != current->pid : !kft_task_seems_named(cpu)))
		return false;
	res->ticks = kft_counter_ticks(cpu);
	return likely(res->ticks - cpu->clock_ticks < kft_clock.fast_span);
}

/* @span is the size of the event as kft_lpos_span() gives it. */
static __always_inline bool kft_reserve_span(struct kft_cpu *cpu, u64 span,
					     struct kft_reservation *res)
{
	u64 head = res->end;

	res->end = kft_lpos_add(head, 0) + span;
	if (unlikely(!kft_ring_reserve_fast(&cpu->ring, &head, res->end)))
		return false;
	res->words = kft_ring_fast_address(&cpu->ring, head);
	return true;
}

static __always_inline bool kft_reserve_fast(struct kft_cpu *cpu, u32 size,
					     struct kft_reservation *res)
{
	return kft_reserve_begin(cpu, false, res) &&
	       kft_reserve_span(cpu, kft_lpos_span(size), res);
}

/* Reserves for any writer, after writing the context records that are needed. */
bool kft_reserve_slow(struct kft_cpu *cpu, u32 size, struct kft_reservation *res);

/*
 * Takes @size bytes for one event and its attachments, which the caller must
 * fill. Returns false if it was counted as lost; the time is set either way.
 */
static __always_inline bool kft_reserve(const struct kft_writer *writer, u32 size,
					struct kft_reservation *res)
{
	struct kft_reservation slow;	/* so that @res can stay in registers */
	bool reserved;

	if (likely(!writer->nest && kft_reserve_fast(writer->cpu, size, res)))
		return true;
	reserved = kft_reserve_slow(writer->cpu, size, &slow);
	*res = slow;
	return reserved;
}

/* For the outermost writer: the offset of an equal stack in the present block, or 0. */
u32 kft_find_stack(struct kft_cpu *cpu, const struct kft_stack *stack);

/* For the same writer, as kft_reserve_fast(). It refers to the stack at @offset after the bytes. */
static __always_inline bool kft_reserve_with_ref(struct kft_cpu *cpu, u32 size, u32 offset,
						 struct kft_reservation *res)
{
	if (unlikely(!kft_reserve_fast(cpu, size + 4, res)))
		return false;
	*(u32 *)((void *)res->words + size) = kft_first_word(KFT_REC_STACK_REF, 4, offset);
	return true;
}

/* As kft_reserve(), and writes @stack in full after the @size bytes. */
bool kft_reserve_and_copy(struct kft_cpu *cpu, bool outermost, u32 size,
			  const struct kft_stack *stack, struct kft_reservation *res);

/* As kft_reserve(), and writes @stack, or a reference to an equal one, after the @size bytes. */
bool kft_reserve_with_stack(const struct kft_writer *writer, u32 size,
			    const struct kft_stack *stack, struct kft_reservation *res);

/* Starts a CPU on a new ring. Writers must be kept away. */
void kft_record_reset(struct kft_cpu *cpu);

#endif /* KFT_RING_RECORD_H */
