// SPDX-License-Identifier: GPL-2.0
#include <linux/cpumask.h>
#include <linux/slab.h>

#include "merge.h"

int kft_merge_init(struct kft_merge *merge)
{
	merge->streams = kvcalloc(nr_cpu_ids, sizeof(*merge->streams), GFP_KERNEL);
	return merge->streams ? 0 : -ENOMEM;
}

void kft_merge_free(struct kft_merge *merge)
{
	kvfree(merge->streams);
}

void kft_merge_rewind(struct kft_merge *merge)
{
	memset(merge->streams, 0, nr_cpu_ids * sizeof(*merge->streams));
}

void kft_merge_retry(struct kft_merge *merge)
{
	unsigned int cpu;

	for_each_possible_cpu(cpu)
		merge->streams[cpu].drained = false;
}

static bool passes(const struct kft_event *filter, const struct kft_event *event)
{
	/* Every CPU's idle task has the id 0. */
	return !filter || event->type == KFT_REC_LOST ||
	       (event->tid == filter->tid && (filter->tid || event->cpu == filter->cpu));
}

static void refill(struct kft_merge *merge, unsigned int cpu)
{
	struct kft_stream *stream = &merge->streams[cpu];

	while (!stream->has_event && !stream->drained) {
		int found = kft_decode(&stream->decoder, &stream->event);
		const void *block;

		if (found > 0) {
			stream->has_event = passes(merge->task_filter, &stream->event);
			continue;
		}
		WARN_ONCE(found, "kftrace: malformed block on CPU %u\n", cpu);
		/* Forget the old block: next_block() may overwrite it even if it returns NULL. */
		stream->decoder.head = (struct kft_block){};
		block = merge->next_block(merge, cpu);
		if (block)
			kft_decoder_load(&stream->decoder, block, KFT_BLOCK_SIZE);
		stream->drained = !block;
	}
}

struct kft_stream *kft_merge_earliest(struct kft_merge *merge)
{
	struct kft_stream *earliest = NULL;
	unsigned int cpu;

	for_each_possible_cpu(cpu) {
		struct kft_stream *stream = &merge->streams[cpu];

		refill(merge, cpu);
		if (stream->has_event && (!earliest || stream->event.ns < earliest->event.ns))
			earliest = stream;
	}
	return earliest;
}
