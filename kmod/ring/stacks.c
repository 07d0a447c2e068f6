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

/* Whether the record at @lpos is in the outermost writer's block and equals @stack. */
static __always_inline bool holds_stack(const struct kft_ring *ring, u64 lpos,
					const struct kft_stack *stack, unsigned long count)
{
	u32 *record = kft_ring_fast_address(ring, lpos);

	/* The outermost frame differs most often, so it is compared first. */
	return !kft_lpos_seq(lpos ^ ring->commit) && lpos && *record == stack_word(stack) &&
	       ((stored_frame *)(record + 1))[count - 1] == stack->frames[count - 1] &&
	       copy_or_compare(record, stack->frames, count - 1, false);
}

/* The slow path, which always stores the whole stack. */
static noinline bool reserve_and_copy(struct kft_cpu *cpu, u32 size, const struct kft_stack *stack,
				      struct kft_reservation *res)
{
	if (!kft_reserve_slow(cpu, size + stack_size(stack->count), res))
		return false;
	res->words[size / 4] = stack_word(stack);
	return copy_or_compare(res->words + size / 4, stack->frames, stack->count, true);
}

bool kft_reserve_with_stack(const struct kft_writer *writer, u32 size,
			    const struct kft_stack *stack, struct kft_reservation *res)
{
	struct kft_cpu *cpu = writer->cpu;
	unsigned long count = stack->count;
	u64 *seen, lpos;
	u32 *record;

	if (unlikely(writer->nest || !count))
		return reserve_and_copy(cpu, size, stack, res);

	seen = seen_stack(cpu, stack->frames, count);
	lpos = *seen;
	if (holds_stack(&cpu->ring, lpos, stack, count)) {
		if (unlikely(!kft_reserve_fast(cpu, size + 4, res)))
			return reserve_and_copy(cpu, size, stack, res);
		res->words[size / 4] = kft_first_word(KFT_REC_STACK_REF, 4, kft_lpos_offset(lpos));
		return true;
	}

	if (unlikely(!kft_reserve_fast(cpu, size + stack_size(count), res)))
		return reserve_and_copy(cpu, size, stack, res);
	*seen = res->end - kft_lpos_span(stack_size(count));
	record = res->words + size / 4;
	*record = stack_word(stack);
	return copy_or_compare(record, stack->frames, count, true);
}
