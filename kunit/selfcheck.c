// SPDX-License-Identifier: GPL-2.0
#include <linux/errno.h>

#include "selfcheck.h"

struct checked_event {
	struct kft_record record;	/* @aux is the writer's interrupt level */
	u32 number;			/* counts that level's stored events */
	u32 offset;			/* in the stream, so it changes when a block is reused */
	u32 fill[];
};

static u32 fill_words(const struct checked_event *event)
{
	return event->record.words - SELFCHECK_MIN_SIZE / 4;
}

static u32 fill_word(const struct checked_event *event, u32 index)
{
	return (event->offset + index) * 0x9e3779b1U ^ event->number << 2 ^ event->record.aux;
}

/* Reserves as the slow path does, and sets *@lpos. Returns NULL if the ring is full. */
static void *reserve_slow(struct kft_ring *ring, u32 size, u64 *lpos)
{
	void *bytes;
	bool fresh;
	int err;

	do {
		*lpos = READ_ONCE(ring->head);
		fresh = !kft_ring_fits(*lpos, size);
		err = kft_ring_reserve(ring, *lpos, size, fresh, &bytes);
	} while (err == -EAGAIN);

	if (fresh)
		*lpos = ((kft_lpos_seq(*lpos) + 1) * KFT_BLOCK_SIZE + sizeof(struct kft_block))
			<< KFT_LPOS_EVENT_BITS;
	return err ? NULL : bytes;
}

bool selfcheck_write(struct selfcheck_writer *writer, unsigned int level, u32 size)
{
	struct selfcheck_level *counts = &writer->levels[level];
	struct kft_ring *ring = writer->ring;
	unsigned int nest = kft_ring_enter(ring);
	u64 lpos = READ_ONCE(ring->head), end = kft_lpos_add(lpos, size);
	bool fast = !nest && kft_ring_reserve_fast(ring, &lpos, end);
	struct checked_event *event;
	u32 i;

	counts->tried++;
	counts->nested += nest > 0;
	event = fast ? kft_ring_fast_address(ring, lpos) : reserve_slow(ring, size, &lpos);
	if (event) {
		event->record = (struct kft_record){ KFT_REC_ENTRY, size / 4, level };
		event->number = counts->stored++;
		event->offset = kft_lpos_bytes(lpos);
		barrier();	/* lets a test interrupt a half-written event */
		for (i = 0; i < fill_words(event); i++)
			event->fill[i] = fill_word(event, i);
	} else {
		kft_ring_lose(ring, KFT_LOST_FULL, 1);
	}

	/* After a fast reservation the module uses either way to leave, so alternate them. */
	if (!fast || !(counts->stored % 2))
		kft_ring_leave(ring, nest);
	else if (!kft_ring_leave_at(ring, end))
		kft_ring_publish(ring);
	return event;
}

static const char *check_bytes(const struct kft_block *block, u32 offset)
{
	const struct checked_event *event = (const void *)((const u8 *)block + offset);
	u32 i;

	if (offset + SELFCHECK_MIN_SIZE > block->used || event->record.type != KFT_REC_ENTRY ||
	    event->record.aux >= SELFCHECK_LEVELS || event->record.words < SELFCHECK_MIN_SIZE / 4 ||
	    offset + event->record.words * 4 > block->used)
		return "an event's head is torn";
	if (event->offset != (u32)(block->seq * KFT_BLOCK_SIZE + offset))
		return "an event belongs to another position";
	for (i = 0; i < fill_words(event); i++)
		if (event->fill[i] != fill_word(event, i))
			return "an event's body is torn";
	return NULL;
}

static const char *check_order(struct selfcheck_reader *reader, const struct checked_event *event)
{
	u32 *next = &reader->next[event->record.aux], jump = event->number - *next;

	if (jump >> 31)
		return "an event is repeated or out of order";
	*next = event->number + 1;
	reader->missed += jump;
	reader->read++;
	return reader->missed > reader->overwritten ? "an event is missing but not counted" : NULL;
}

static const char *check_block(struct selfcheck_reader *reader, const struct kft_block *block)
{
	u32 offset = sizeof(*block), events = 0;

	if (block->lost_start != reader->lost || block->lost_end < block->lost_start)
		return "the totals of losses do not match the previous block";
	reader->lost = block->lost_end;
	reader->overwritten += block->overwritten;
	if (block->events_before + block->skip != reader->read + reader->overwritten)
		return "the totals of events do not match the previous block";

	while (offset < block->used) {
		const struct checked_event *event = (const void *)((const u8 *)block + offset);
		const char *error = check_bytes(block, offset);

		if (!error && events++ >= block->skip)
			error = check_order(reader, event);
		if (error)
			return error;
		offset += event->record.words * 4;
	}
	return events == block->events ? NULL : "a block miscounts its events";
}

bool selfcheck_read(struct selfcheck_reader *reader, struct kft_block *block)
{
	if (reader->error || !kft_ring_read(reader->ring, &reader->cursor, block))
		return false;
	reader->error = check_block(reader, block);
	return !reader->error;
}

const char *selfcheck_drain(struct selfcheck_reader *reader,
			    const struct selfcheck_writer *writer, struct kft_block *block)
{
	u64 tried = 0, stored = 0;
	unsigned int level;

	while (selfcheck_read(reader, block))
		;
	kft_ring_release(reader->ring, &reader->cursor);
	if (reader->error)
		return reader->error;
	if (writer->ring->nest || writer->ring->commit != writer->ring->head)
		return "the last writer left work undone";

	for (level = 0; level < SELFCHECK_LEVELS; level++) {
		tried += writer->levels[level].tried;
		stored += writer->levels[level].stored;
	}
	if (reader->read + reader->overwritten != stored)
		return "read and overwritten do not add up to what was stored";
	return reader->lost == tried - stored ? NULL : "the losses are miscounted";
}
