// SPDX-License-Identifier: GPL-2.0
/* Stores an event's stack, or a reference to an equal one in the same block. */
#include <linux/hash.h>

#include "record.h"

/* Records are aligned to 4 bytes only. */
typedef u64 __aligned(4) __attribute__((__may_alias__)) stored_frame;

static __always_inline u32 stack_size(unsigned long count)
{
	return 4 + count * sizeof(u64);
}

/*
 * The slot that remembers where an equal stack was last stored. Only four frames are hashed.
 * That is enough, because each also holds its position on the stack, which depends on the
 * other frames. A collision only means that a stack is stored in full.
 */
static __always_inline u64 *seen_stack(struct kft_cpu *cpu, const u64 *frames, unsigned long count)
{
	u64 mix = frames[0] + frames[count / 2] + frames[count / 4] + frames[count - 1];

	return &cpu->memory->seen_stacks[hash_64(mix, KFT_SEEN_STACK_BITS)];
}

/* Copies or compares @run frames, unrolled, and moves past them. Returns false if they differ. */
static __always_inline bool copy_or_compare_run(stored_frame **stored, const u64 **frames,
						unsigned int run, bool copy)
{
	unsigned int i;

#pragma GCC unroll 16
	for (i = 0; i < run; i++) {
		if (copy)
			(*stored)[i] = (*frames)[i];
		else if ((*stored)[i] != (*frames)[i])
			return false;
	}
	*stored += run;
	*frames += run;
	return true;
}

/* The same for @count frames. A plain loop, or a call of memcpy(), would cost twice as much. */
static __always_inline bool copy_or_compare(u32 *record, const u64 *frames, unsigned long count,
					    bool copy)
{
	stored_frame *stored = (stored_frame *)(record + 1);

	for (; count >= 16; count -= 16)
		if (!copy_or_compare_run(&stored, &frames, 16, copy))
			return false;
	return (!(count & 8) || copy_or_compare_run(&stored, &frames, 8, copy)) &&
	       (!(count & 4) || copy_or_compare_run(&stored, &frames, 4, copy)) &&
	       (!(count & 2) || copy_or_compare_run(&stored, &frames, 2, copy)) &&
	       (!(count & 1) || copy_or_compare_run(&stored, &frames, 1, copy));
}

static __always_inline u32 stack_word(const struct kft_stack *stack)
{
	return kft_first_word(KFT_REC_STACK, 4, stack->flags) + (stack->count * 2 << 8);
}

u32 kft_find_stack(struct kft_cpu *cpu, const struct kft_stack *stack)
{
	unsigned long count = stack->count;
	u32 *record;
	u64 lpos;

	if (unlikely(!count))
		return 0;
	lpos = *seen_stack(cpu, stack->frames, count);
	record = kft_ring_fast_address(&cpu->ring, lpos);
	/* An empty slot has the lpos 0, which the first block of a ring would accept. */
	if (kft_lpos_seq(lpos ^ cpu->ring.commit) || !lpos || *record != stack_word(stack) ||
	    !copy_or_compare(record, stack->frames, count, false))
		return 0;
	return kft_lpos_offset(lpos);
}

bool kft_reserve_and_copy(struct kft_cpu *cpu, bool outermost, u32 size,
			  const struct kft_stack *stack, struct kft_reservation *res)
{
	unsigned long count = stack->count;
	u32 bytes = stack_size(count), *record;

	if (likely(outermost && count && kft_reserve_fast(cpu, size + bytes, res)))
		*seen_stack(cpu, stack->frames, count) = res->end - kft_lpos_span(bytes);
	else if (!kft_reserve_slow(cpu, size + bytes, res))
		return false;
	record = res->words + size / 4;
	*record = stack_word(stack);
	return copy_or_compare(record, stack->frames, count, true);
}

bool kft_reserve_with_stack(const struct kft_writer *writer, u32 size,
			    const struct kft_stack *stack, struct kft_reservation *res)
{
	u32 offset = writer->nest ? 0 : kft_find_stack(writer->cpu, stack);

	return (offset && kft_reserve_with_ref(writer->cpu, size, offset, res)) ||
	       kft_reserve_and_copy(writer->cpu, !writer->nest, size, stack, res);
}
