/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A ring of blocks, written by one CPU and read from any.
 *
 * Writers take no lock and mask no interrupt. They run with preemption off, so
 * they can only nest: one that interrupts another finishes first. Each reserves
 * its bytes with a CPU-local compare-and-swap of @head, and the outermost, on
 * its way out, moves @commit over everything that was reserved.
 *
 * A reader copies a block and then checks that it was not reused meanwhile.
 * Writers never wait for it.
 *
 *	writer					reader
 *
 *	load_acquire(tail)		(A)	lost = READ_ONCE(lost)
 *	cmpxchg_local(head)			smp_rmb()			(E)
 *	smp_wmb()			(B)	load_acquire(commit)		(F)
 *	store the records			copy the block
 *	store_release(commit)		(C)	smp_rmb()			(G)
 *	smp_wmb()			(D)	check head
 *	count a loss				store_release(tail)		(H)
 *
 * C pairs with F: the bytes under @commit are complete.
 * B pairs with G: a copy that saw any byte written after a block's reuse sees the new @head.
 * H pairs with A: without overwriting, a block is reused only after it was copied.
 * D pairs with E: a loss is not reported ahead of the events before it.
 *
 * selftests/ring/ also builds this in user space, to torture it.
 */
#ifndef KFT_RING_RING_H
#define KFT_RING_RING_H

#include <linux/atomic.h>
#include <asm/local64.h>

#include "../../uapi/kftrace.h"

/*
 * An lpos is a logical position in the stream. Its high bits count all the bytes ever written,
 * and its low KFT_LPOS_EVENT_BITS count the events in the current block. It never wraps
 * around, and never points at the very end of a block.
 */
#define KFT_LPOS_EVENT_BITS	10
#define KFT_RING_MIN_BLOCKS	2

struct kft_ring {
	u64 head;		/* lpos: the end of what is reserved */
	u64 commit;		/* lpos: the end of what is completely written */
	u64 limit;		/* lpos: the end of @commit's block */
	unsigned long origin;	/* add the bytes of an lpos in that block to get its address */
	unsigned int nest;	/* 0 unless writers are inside the ring; each adds to it */
	bool overwrite;
	u16 causes;		/* a bit for each cause of loss since @lost_reported */
	local64_t lost;
	u64 lost_reported;	/* the value of @lost in the last LOST record */
	u64 tail;		/* the first block that the consumer still needs */
	u8 *blocks;
	u32 nr_blocks;
};

/* How far a reader has come. */
struct kft_cursor {
	u64 seq;
	u64 events;		/* how many it has read, or has found overwritten */
	u64 lost;
};

/* The caller owns @blocks, and keeps writers and readers away. */
void kft_ring_init(struct kft_ring *ring, void *blocks, u32 nr_blocks, bool overwrite);

static __always_inline u64 kft_lpos_bytes(u64 lpos)
{
	return lpos >> KFT_LPOS_EVENT_BITS;
}

static __always_inline u32 kft_lpos_offset(u64 lpos)
{
	return kft_lpos_bytes(lpos) % KFT_BLOCK_SIZE;
}

static __always_inline u64 kft_lpos_seq(u64 lpos)
{
	return kft_lpos_bytes(lpos) / KFT_BLOCK_SIZE;
}

/* What @size bytes add to an lpos. */
static __always_inline u64 kft_lpos_span(u32 size)
{
	return (u64)size << KFT_LPOS_EVENT_BITS;
}

/* The lpos after one more event of @size bytes. */
static __always_inline u64 kft_lpos_add(u64 lpos, u32 size)
{
	return lpos + kft_lpos_span(size) + 1;
}

/* Returns 0 unless this writer has interrupted another. */
static __always_inline unsigned int kft_ring_enter(struct kft_ring *ring)
{
	/* A writer that interrupts this restores the count before it returns. */
	unsigned int nest = READ_ONCE(ring->nest);

	WRITE_ONCE(ring->nest, nest + 1);
	barrier();
	return nest;
}

void kft_ring_publish(struct kft_ring *ring);

/*
 * Commits up to @head and leaves the ring. Only the outermost writer may call this, and only
 * if everything up to @head is complete and lies below @ring->limit. If it returns false, a writer
 * has interrupted this one and could not commit, so kft_ring_publish() must follow.
 */
static __always_inline bool kft_ring_leave_at(struct kft_ring *ring, u64 head)
{
	smp_store_release(&ring->commit, head);	/* C */
	barrier();
	WRITE_ONCE(ring->nest, 0);
	barrier();
	/* Only this CPU changes it, and a plain load can be part of the comparison. */
	return likely(data_race(ring->head) == head);
}

/* @nest is what kft_ring_enter() returned. */
static __always_inline void kft_ring_leave(struct kft_ring *ring, unsigned int nest)
{
	u64 head;

	barrier();
	head = READ_ONCE(ring->head);
	if (likely(!nest && head < ring->limit)) {
		if (!kft_ring_leave_at(ring, head))
			kft_ring_publish(ring);
		return;
	}
	WRITE_ONCE(ring->nest, nest);
	if (!nest)
		kft_ring_publish(ring);
}

/*
 * Moves the head within @commit's block. Only the outermost writer may use this and
 * kft_ring_fast_address(). Barrier B is not needed, as the writer that opened the block has
 * already executed it.
 */
static __always_inline bool kft_ring_reserve_fast(struct kft_ring *ring, u64 *head, u64 next)
{
	return next < ring->limit && try_cmpxchg_local(&ring->head, head, next);
}

static __always_inline void *kft_ring_fast_address(const struct kft_ring *ring, u64 lpos)
{
	return (void *)(ring->origin + kft_lpos_bytes(lpos));
}

static inline bool kft_ring_fits(u64 head, u32 size)
{
	return kft_lpos_offset(head) + size < KFT_BLOCK_SIZE;
}

/*
 * Reserves @size bytes for one event at @head, or in the next block if @fresh. Returns 0,
 * -EAGAIN if the head has moved, or -ENOSPC.
 */
int kft_ring_reserve(struct kft_ring *ring, u64 head, u32 size, bool fresh, void **bytes);

/* Counts events that will not be stored. Runs on the ring's CPU. */
void kft_ring_lose(struct kft_ring *ring, unsigned int cause, u64 count);

/*
 * Copies the next block with events or losses that @cursor has not seen into @block, a buffer
 * of KFT_BLOCK_SIZE. Fills in the fields of its head that the ring knows, and moves @cursor
 * past it. Returns false if there is no such block.
 */
bool kft_ring_read(struct kft_ring *ring, struct kft_cursor *cursor, struct kft_block *block);

/* Lets writers reuse the blocks before @cursor. Only the ring's one consumer may call it. */
void kft_ring_release(struct kft_ring *ring, const struct kft_cursor *cursor);

/* Returns a cursor just after the newest event. */
struct kft_cursor kft_ring_end(struct kft_ring *ring);

/* How many events were in the blocks that have been reused so far. */
u64 kft_ring_expired(struct kft_ring *ring);

#endif /* KFT_RING_RING_H */
