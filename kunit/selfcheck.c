// SPDX-License-Identifier: GPL-2.0
#include <linux/errno.h>

#include "selfcheck.h"

struct checked_event {
	struct kft_record record;	/* @aux is the level */
	u32 number;			/* among the stored events of that level */
	u32 frame_addr;			/* in the stream: tells a block's lives apart */
	u32 fill[];
};

static u32 fill_words(const struct checked_event *event)
{
	return event->record.words - SELFCHECK_MIN_SIZE / 4;
}

static u32 fill_word(const struct checked_event *event, u32 index)
{
	return (event->frame_addr + index) * 0x9e3779b1U ^ event->number << 2 ^ event->record.aux;
}

/* Returns NULL if the ring is full, else the bytes, with their mark in *@lpos. */
static void *claim_anywhere(struct kft_ring *ring, u32 size, u64 *lpos)
{
	void *bytes;
	bool fresh;
	int err;

	do {
		*lpos = READ_ONCE(ring->head);
		fresh = !kft_ring_fits(*lpos, size);
		err = kft_ring_claim(ring, *lpos, size, fresh, &bytes);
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
	bool near = !nest && kft_ring_claim_fast(ring, lpos, end);
	struct checked_event *event;
	u32 i;

	counts->tried++;
	counts->nested += nest > 0;
	event = near ? kft_ring_fast_address(ring, lpos) : claim_anywhere(ring, size, &lpos);
	if (event) {
		event->record = (struct kft_record){ KFT_REC_ENTRY, size / 4, level };
		event->number = counts->stored++;
		event->frame_addr = kft_lpos_bytes(lpos);
		barrier();	/* a step at which the event is half written */
		for (i = 0; i < fill_words(event); i++)
			event->fill[i] = fill_word(event, i);
	} else {
		kft_ring_lose(ring, KFT_LOST_FULL, 1);
	}

	/* The module leaves in both ways after a near claim. */
	if (near && counts->stored % 2)
		kft_ring_leave_at(ring, end);
	else
		kft_ring_leave(ring, nest);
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
	if (event->frame_addr != (u32)(block->seq * KFT_BLOCK_SIZE + offset))
		return "an event belongs to another place";
	for (i = 0; i < fill_words(event); i++)
		if (event->fill[i] != fill_word(event, i))
			return "an event's body is torn";
	return NULL;
}

static const char *check_order(struct selfcheck_reader *reader, const struct checked_event *event)
{
	u32 *next = &reader->next[event->record.aux], jump = event->number - *next;

	if (jump >> 31)
		return "an event is doubled or out of order";
	*next = event->number + 1;
	reader->missed += jump;
	reader->read++;
	return reader->missed > reader->overwritten ? "an event is missing unannounced" : NULL;
}

static const char *check_block(struct selfcheck_reader *reader, const struct kft_block *block)
{
	u32 offset = sizeof(*block), events = 0;

	if (block->lost_start != reader->lost || block->lost_end < block->lost_start)
		return "the totals of losses do not join";
	reader->lost = block->lost_end;
	reader->overwritten += block->overwritten;
	if (block->events_before + block->skip != reader->read + reader->overwritten)
		return "the totals of events do not join";

	while (offset < block->used) {
		const struct checked_event *event = (const void *)((const u8 *)block + offset);
		const char *fault = check_bytes(block, offset);

		if (!fault && events++ >= block->skip)
			fault = check_order(reader, event);
		if (fault)
			return fault;
		offset += event->record.words * 4;
	}
	return events == block->events ? NULL : "a block miscounts its events";
}

bool selfcheck_read(struct selfcheck_reader *reader, struct kft_block *block)
{
	if (reader->fault || !kft_ring_read(reader->ring, &reader->cursor, block))
		return false;
	reader->fault = check_block(reader, block);
	return !reader->fault;
}

const char *selfcheck_settle(struct selfcheck_reader *reader,
			     const struct selfcheck_writer *writer, struct kft_block *block)
{
	u64 tried = 0, stored = 0;
	unsigned int level;

	while (selfcheck_read(reader, block))
		;
	kft_ring_release(reader->ring, &reader->cursor);
	if (reader->fault)
		return reader->fault;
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
