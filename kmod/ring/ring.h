/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A ring of blocks, written by one CPU and read from any.
 *
 * Writers take no lock and mask no interrupt. They run with preemption off, so
 * they can only nest: one that interrupts another finishes first. Each claims
 * its bytes with a CPU-local compare-and-swap of @head, and the outermost, on
 * its way out, moves @commit over everything that was claimed.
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
 * B pairs with G: a copy that saw any byte of a block's next life sees @head there.
 * H pairs with A: when dropping, a block is reused only after it was copied.
 * D pairs with E: a loss is not reported ahead of the events before it.
 *
 * Also built in user space, for the torture test.
 */
#ifndef KFT_RING_H
#define KFT_RING_H

#include <linux/atomic.h>
#include <asm/local64.h>

#include "../../uapi/kftrace.h"

/*
 * A mark is a place in the stream: the bytes ever written, above the number of
 * events in the current block. It never wraps and never rests on a block's end.
 */
#define KFT_LPOS_EVENT_BITS	10
#define KFT_RING_MIN_BLOCKS	2

struct kft_ring {
	u64 head;		/* mark: claimed */
	u64 commit;		/* mark: complete */
	u64 limit;		/* mark: the end of @commit's block */
	unsigned long origin;	/* plus the bytes of a mark in that block, its address */
	unsigned int nest;	/* writers at work */
	bool overwrite;
	u16 causes;		/* of the losses since @lost_reported */
	local64_t lost;
	u64 lost_reported;		/* the value of @lost that the stream last told */
	u64 tail;		/* the first block that the consumer still needs */
	u8 *blocks;
	u32 nr_blocks;
};

/* How far a reader has come. */
struct kft_cursor {
	u64 seq;
	u64 events;		/* read or overwritten */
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

/* Returns how many writers this one has interrupted. */
static __always_inline unsigned int kft_ring_enter(struct kft_ring *ring)
{
	/* Whoever interrupts this puts the count back before we go on. */
	unsigned int nest = READ_ONCE(ring->nest);

	WRITE_ONCE(ring->nest, nest + 1);
	barrier();
	return nest;
}

void kft_ring_publish(struct kft_ring *ring);

/* For the outermost writer, when all up to @head is complete and under @limit. */
static __always_inline void kft_ring_leave_at(struct kft_ring *ring, u64 head)
{
	smp_store_release(&ring->commit, head);	/* C */
	barrier();
	WRITE_ONCE(ring->nest, 0);
	barrier();
	/* A writer that came just before we left has left its commit to us. */
	if (unlikely(READ_ONCE(ring->head) != head))
		kft_ring_publish(ring);
}

/* @nest is what kft_ring_enter() returned. */
static __always_inline void kft_ring_leave(struct kft_ring *ring, unsigned int nest)
{
	u64 head;

	barrier();
	head = READ_ONCE(ring->head);
	if (likely(!nest && head < ring->limit)) {
		kft_ring_leave_at(ring, head);
		return;
	}
	WRITE_ONCE(ring->nest, nest);
	if (!nest)
		kft_ring_publish(ring);
}

/*
 * Only the outermost writer may use this and kft_ring_fast_address(). It needs no B: it
 * stays in @commit's block, and the writer that opened that has passed its own.
 */
static __always_inline bool kft_ring_claim_fast(struct kft_ring *ring, u64 head, u64 next)
{
	return next < ring->limit && cmpxchg_local(&ring->head, head, next) == head;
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
 * Claims @size bytes for one event at @head, or in the next block if @fresh.
 * Returns 0, -EAGAIN if @head has moved, or -ENOSPC.
 */
int kft_ring_claim(struct kft_ring *ring, u64 head, u32 size, bool fresh, void **bytes);

/* Counts events that will not be stored. Runs on the ring's CPU. */
void kft_ring_lose(struct kft_ring *ring, unsigned int cause, u64 count);

/*
 * Copies the next block that has news for @cursor into @block, a buffer of
 * KFT_BLOCK_SIZE, fills in what the ring knows of its head, and moves @cursor
 * past it. Returns false if there is none.
 */
bool kft_ring_read(struct kft_ring *ring, struct kft_cursor *cursor, struct kft_block *block);

/* Lets writers reuse the blocks before @cursor, which is the one consumer's. */
void kft_ring_release(struct kft_ring *ring, const struct kft_cursor *cursor);

/* A cursor at the present. */
struct kft_cursor kft_ring_end(struct kft_ring *ring);

/* The number of events that the ring has overwritten or could have by now. */
u64 kft_ring_expired(struct kft_ring *ring);

#endif /* KFT_RING_H */
