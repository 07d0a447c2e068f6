// SPDX-License-Identifier: GPL-2.0
#include <linux/slab.h>
#include <linux/vmalloc.h>

#include "base/headroom.h"
#include "snapshot.h"

#define COPY_SHARE	8	/* whole copies take at most 1/8 of the available memory */
#define WINDOWS_BLOCKS	(SZ_2M / KFT_BLOCK_SIZE)	/* for all CPUs together */

static struct kft_block *window_block(const struct kft_snapshot *snapshot, size_t index)
{
	return (void *)snapshot->window + index * KFT_BLOCK_SIZE;
}

/* Whatever lies between the reader and the newest block by now has been overwritten. */
static void copy_newest(const struct kft_snapshot *snapshot, struct kft_block *block)
{
	const struct kft_cursor *reader = &snapshot->next;

	memcpy(block, snapshot->newest, KFT_BLOCK_SIZE);
	block->overwritten = block->events_before - min(block->events_before, reader->events);
	block->skip = reader->events - min(block->events_before, reader->events);
	block->lost_start = reader->lost;
	block->lost_end = max(block->lost_end, reader->lost);
}

static void slide_window(struct kft_snapshot *snapshot)
{
	snapshot->first += snapshot->count;
	snapshot->count = 0;
	while (!snapshot->has_newest && snapshot->count < snapshot->room) {
		struct kft_block *block = window_block(snapshot, snapshot->count++);
		struct kft_cursor cursor = snapshot->next;

		if (snapshot->resizes == kft_buffer_resizes() &&
		    kft_buffer_read(snapshot->cpu, &cursor, block) &&
		    block->seq < snapshot->newest->seq) {
			snapshot->next = cursor;
		} else {
			copy_newest(snapshot, block);
			snapshot->has_newest = true;
		}
		cond_resched();
	}
}

static void alloc_window(struct kft_snapshot *snapshot, size_t blocks)
{
	size_t least = min_t(size_t, blocks, DIV_ROUND_UP(WINDOWS_BLOCKS, num_online_cpus()));
	u64 bytes = (u64)blocks * KFT_BLOCK_SIZE;

	snapshot->room = blocks;
	if (blocks > least && bytes <= KFT_BUFFER_KB_DEFAULT * SZ_1K &&
	    bytes * num_online_cpus() <= kft_available_bytes() / COPY_SHARE)
		snapshot->window = __vmalloc(bytes, GFP_KERNEL | __GFP_NORETRY | __GFP_NOWARN);
	if (!snapshot->window) {
		snapshot->room = least;
		snapshot->window = vmalloc(least * KFT_BLOCK_SIZE);
	}
}

static int take(struct kft_snapshot *snapshot)
{
	struct kft_cursor cursor = kft_buffer_cursor(snapshot->cpu);
	u64 blocks;

	snapshot->resizes = kft_buffer_resizes();
	snapshot->start = cursor;
	snapshot->next = cursor;
	cursor.seq = kft_buffer_end(snapshot->cpu).seq;
	blocks = min_t(u64, cursor.seq - snapshot->start.seq + 1,
		       kft_buffer_size_kb() / KFT_BLOCK_KB);

	alloc_window(snapshot, blocks);
	snapshot->newest = kvmalloc(KFT_BLOCK_SIZE, GFP_KERNEL);
	if (!snapshot->window || !snapshot->newest)
		return -ENOMEM;
	kft_buffer_read(snapshot->cpu, &cursor, snapshot->newest);
	slide_window(snapshot);
	return 0;
}

int kft_snapshot_take(struct kft_snapshot *snapshot, unsigned int cpu)
{
	int err = 0;

	*snapshot = (struct kft_snapshot){ .cpu = cpu };
	mutex_lock(&kft_buffer_lock);
	if (kft_buffer_backlog(cpu) != KFT_BACKLOG_NONE)
		err = take(snapshot);
	mutex_unlock(&kft_buffer_lock);
	return err;
}

void kft_snapshot_free(struct kft_snapshot *snapshot)
{
	vfree(snapshot->window);
	kvfree(snapshot->newest);
}

const struct kft_block *kft_snapshot_block(struct kft_snapshot *snapshot, size_t number)
{
	if (number < snapshot->first) {
		snapshot->first = 0;
		snapshot->count = 0;
		snapshot->next = snapshot->start;
		snapshot->has_newest = false;
	}
	while (number - snapshot->first >= snapshot->count) {
		if (snapshot->has_newest || !snapshot->newest)
			return NULL;
		mutex_lock(&kft_buffer_lock);
		slide_window(snapshot);
		mutex_unlock(&kft_buffer_lock);
	}
	return window_block(snapshot, number - snapshot->first);
}
