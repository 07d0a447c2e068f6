// SPDX-License-Identifier: GPL-2.0
#include <linux/errno.h>
#include <linux/minmax.h>
#include <linux/string.h>

#include "ring.h"

/*
 * While a block is in the ring, only three fields of its head are valid. The writer that
 * closes the block sets @used and @events. The first that commits in it sets @events_before.
 */
static struct kft_block *block_at(const struct kft_ring *ring, u64 seq)
{
	return (struct kft_block *)(ring->blocks + seq % ring->nr_blocks * KFT_BLOCK_SIZE);
}

static u64 first_lpos(u64 seq)
{
	return (seq * KFT_BLOCK_SIZE + sizeof(struct kft_block)) << KFT_LPOS_EVENT_BITS;
}

static u16 lpos_events(u64 lpos)
{
	return lpos & ((1U << KFT_LPOS_EVENT_BITS) - 1);
}

static void set_fast_block(struct kft_ring *ring, u64 seq)
{
	ring->limit = (seq + 1) * KFT_BLOCK_SIZE << KFT_LPOS_EVENT_BITS;
	ring->origin = (unsigned long)block_at(ring, seq) - seq * KFT_BLOCK_SIZE;
}

void kft_ring_init(struct kft_ring *ring, void *blocks, u32 nr_blocks, bool overwrite)
{
	ring->head = first_lpos(0);
	ring->commit = ring->head;
	ring->overwrite = overwrite;
	ring->causes = 0;
	local64_set(&ring->lost, 0);
	ring->lost_reported = 0;
	ring->tail = 0;
	ring->blocks = blocks;
	ring->nr_blocks = nr_blocks;
	block_at(ring, 0)->events_before = 0;
	set_fast_block(ring, 0);
}

/* Commits all that is reserved. It is called by the outermost writer, just after it has left. */
void kft_ring_publish(struct kft_ring *ring)
{
	u64 head, seq;

	do {
		kft_ring_enter(ring);
		head = READ_ONCE(ring->head);
		barrier();	/* the writers that moved it have closed their blocks */
		for (seq = kft_lpos_seq(ring->commit); seq < kft_lpos_seq(head); seq++) {
			const struct kft_block *closed = block_at(ring, seq);

			WRITE_ONCE(block_at(ring, seq + 1)->events_before,
				   closed->events_before + closed->events);
		}
		set_fast_block(ring, seq);
		smp_store_release(&ring->commit, head);	/* C */
		barrier();
		WRITE_ONCE(ring->nest, 0);
		barrier();
	} while (READ_ONCE(ring->head) != head);
}

static bool may_open(struct kft_ring *ring, u64 seq)
{
	/* A writer that we interrupted may be anywhere from the commit on. */
	if (seq - kft_lpos_seq(READ_ONCE(ring->commit)) >= ring->nr_blocks)
		return false;
	return READ_ONCE(ring->overwrite) ||
	       seq - smp_load_acquire(&ring->tail) < ring->nr_blocks;	/* A */
}

int kft_ring_reserve(struct kft_ring *ring, u64 head, u32 size, bool fresh, void **bytes)
{
	u64 seq = kft_lpos_seq(head), start = fresh ? first_lpos(seq + 1) : head;

	if (fresh && !may_open(ring, seq + 1))
		return READ_ONCE(ring->head) == head ? -ENOSPC : -EAGAIN;
	if (cmpxchg_local(&ring->head, head, kft_lpos_add(start, size)) != head)
		return -EAGAIN;
	/* B. It is needed even if not @fresh: we may have interrupted the block's opener. */
	smp_wmb();
	if (fresh) {
		WRITE_ONCE(block_at(ring, seq)->used, kft_lpos_offset(head));
		WRITE_ONCE(block_at(ring, seq)->events, lpos_events(head));
	}
	*bytes = (u8 *)block_at(ring, kft_lpos_seq(start)) + kft_lpos_offset(start);
	return 0;
}

void kft_ring_lose(struct kft_ring *ring, unsigned int cause, u64 count)
{
	bool new_gap = (u64)local64_read(&ring->lost) == READ_ONCE(ring->lost_reported);

	WRITE_ONCE(ring->causes, (new_gap ? 0 : READ_ONCE(ring->causes)) | 1U << cause);
	smp_wmb();	/* D */
	local64_add(count, &ring->lost);
}

static u64 oldest_seq(const struct kft_ring *ring)
{
	u64 next = kft_lpos_seq(READ_ONCE(ring->head)) + 1;

	return next > ring->nr_blocks ? next - ring->nr_blocks : 0;
}

/* Whether block @seq has not been reused, so that what was just read from it is valid. */
static bool not_overwritten(const struct kft_ring *ring, u64 seq)
{
	smp_rmb();	/* G */
	return seq >= oldest_seq(ring);
}

static u64 last_lost_record(const struct kft_block *block, u64 total)
{
	const u8 *at = (const u8 *)(block + 1), *end = (const u8 *)block + block->used;

	while (at < end) {
		const struct kft_record *record = (const struct kft_record *)at;
		u64 reported;

		if (record->type == KFT_REC_LOST) {
			memcpy(&reported, record + 1, sizeof(reported));
			total = max(total, reported);
		}
		at += (size_t)record->words * 4;
	}
	return total;
}

/* Copies the oldest block from @seq on. Returns whether it is still being filled. */
static bool copy_block(struct kft_ring *ring, u64 seq, struct kft_block *block)
{
	for (;;) {
		u64 commit = smp_load_acquire(&ring->commit);	/* F */
		const struct kft_block *source;
		bool open;

		seq = max(seq, oldest_seq(ring));
		if (seq > kft_lpos_seq(commit))
			continue;
		source = block_at(ring, seq);
		open = seq == kft_lpos_seq(commit);

		memset(block, 0, sizeof(*block));
		block->seq = seq;
		block->used = open ? kft_lpos_offset(commit) : READ_ONCE(source->used);
		block->events = open ? lpos_events(commit) : READ_ONCE(source->events);
		block->events_before = READ_ONCE(source->events_before);
		/* Even if the block is being reused, @used is a size that it once had. */
		memcpy(block + 1, source + 1, block->used - sizeof(*block));
		if (not_overwritten(ring, seq))
			return open;
	}
}

bool kft_ring_read(struct kft_ring *ring, struct kft_cursor *cursor, struct kft_block *block)
{
	bool open, has_unread;

	do {
		u64 lost = local64_read(&ring->lost);

		smp_rmb();	/* E */
		open = copy_block(ring, cursor->seq, block);

		if (cursor->events < block->events_before)
			block->overwritten = block->events_before - cursor->events;
		else
			block->skip = cursor->events - block->events_before;
		block->lost_start = cursor->lost;
		block->lost_end = open ? max(lost, cursor->lost) : cursor->lost;
		if ((u64)local64_read(&ring->lost) != cursor->lost)
			block->lost_end = last_lost_record(block, block->lost_end);
		block->causes = READ_ONCE(ring->causes);

		has_unread = block->skip < block->events || block->lost_end > block->lost_start;
		cursor->seq = block->seq + !open;
		cursor->events = block->events_before + block->events;
		cursor->lost = block->lost_end;
	} while (!has_unread && !open);

	memset((u8 *)block + block->used, 0, KFT_BLOCK_SIZE - block->used);
	return has_unread;
}

void kft_ring_release(struct kft_ring *ring, const struct kft_cursor *cursor)
{
	smp_store_release(&ring->tail, cursor->seq);	/* H */
}

struct kft_cursor kft_ring_end(struct kft_ring *ring)
{
	struct kft_cursor end;
	u64 commit;

	do {
		end.lost = local64_read(&ring->lost);
		smp_rmb();	/* E */
		commit = smp_load_acquire(&ring->commit);	/* F */
		end.seq = kft_lpos_seq(commit);
		end.events = READ_ONCE(block_at(ring, end.seq)->events_before) +
			     lpos_events(commit);
	} while (!not_overwritten(ring, end.seq));
	return end;
}

u64 kft_ring_expired(struct kft_ring *ring)
{
	for (;;) {
		u64 commit = smp_load_acquire(&ring->commit);	/* F */
		u64 seq = oldest_seq(ring);
		u64 events = READ_ONCE(block_at(ring, seq)->events_before);

		if (seq <= kft_lpos_seq(commit) && not_overwritten(ring, seq))
			return events;
	}
}
