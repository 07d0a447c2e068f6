/* SPDX-License-Identifier: GPL-2.0 */
/* Writes events into a CPU's ring, with the context records that they need. */
#ifndef KFT_RECORD_H
#define KFT_RECORD_H

#include "clock.h"

#define KFT_NO_TID	(-1)

/* An event that has its place in the ring. */
struct kft_slot {
	u32 *words;
	u64 ticks;
	u64 end;	/* the mark after it, if kft_reserve_near() gave it */
};

static __always_inline u32 kft_first_word(u8 type, u32 size, u16 aux)
{
	return type | size / 4 << 8 | (u32)aux << 16;
}

static __always_inline u32 kft_stamp(u64 ticks, unsigned long place)
{
	return (u32)ticks << KFT_POSITION_BITS | kft_position(place);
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

static __always_inline u32 *kft_put_address(u32 *at, unsigned long address)
{
	if (unlikely(!kft_is_near(address))) {
		*at = KFT_ADDRESS_ESCAPE;
		return kft_put64(at + 1, address);
	}
	*at = address - KFT_TEXT_BASE;
	return at + 1;
}

static inline u32 kft_text_size(u32 length)
{
	return 4 + ALIGN(length, 4);
}

u32 *kft_put_text(u32 *at, const char *text, u32 length);

static __always_inline u64 kft_comm_word(const struct task_struct *task, unsigned int index)
{
	u64 word;

	__builtin_memcpy(&word, task->comm + 8 * index, sizeof(word));
	return word;
}

static __always_inline bool kft_task_is_named(const struct kft_cpu *cpu)
{
	const struct task_struct *task = current;

	return cpu->tid == task->pid && cpu->comm[0] == kft_comm_word(task, 0) &&
	       cpu->comm[1] == kft_comm_word(task, 1);
}

/*
 * For the outermost writer: takes bytes if they fit the block that it came in on
 * and need no context record. @marks is their number, scaled as in a mark.
 */
static __always_inline bool kft_reserve_marks(struct kft_cpu *cpu, u64 marks, struct kft_slot *slot)
{
	u64 head = READ_ONCE(cpu->ring.head), next = kft_mark_add(head, 0) + marks;

	/* The time is read after the head, and the head has not moved: times ascend. */
	barrier();
	if (unlikely(!kft_task_is_named(cpu)))
		return false;
	slot->ticks = kft_counter_ticks();
	if (unlikely(slot->ticks - cpu->clock_ticks >= kft_clock.quick_span ||
		     !kft_ring_claim_near(&cpu->ring, head, next)))
		return false;
	slot->words = kft_ring_near(&cpu->ring, head);
	slot->end = next;
	return true;
}

static __always_inline bool kft_reserve_near(struct kft_cpu *cpu, u32 size, struct kft_slot *slot)
{
	return kft_reserve_marks(cpu, (u64)size << KFT_MARK_EVENT_BITS, slot);
}

bool kft_reserve_slow(struct kft_cpu *cpu, u32 size, struct kft_slot *slot);

/*
 * Takes @size bytes for one event and its attachments, which the caller must
 * fill. Returns false if it was counted as lost; the time is set either way.
 */
static __always_inline bool kft_reserve(const struct kft_writer *writer, u32 size,
					struct kft_slot *slot)
{
	return likely(!writer->nest && kft_reserve_near(writer->cpu, size, slot)) ||
	       kft_reserve_slow(writer->cpu, size, slot);
}

/* As kft_reserve(), and writes @stack after the @size bytes. */
bool kft_reserve_with_stack(const struct kft_writer *writer, u32 size,
			    const struct kft_stack *stack, struct kft_slot *slot);

/* Starts a CPU on a new ring. Writers must be kept away. */
void kft_record_reset(struct kft_cpu *cpu);

#endif /* KFT_RECORD_H */
