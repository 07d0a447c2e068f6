/* SPDX-License-Identifier: GPL-2.0 */
/* Merges the events of all CPUs into one sequence, in the order of time. */
#ifndef KFT_OUTPUT_MERGE_H
#define KFT_OUTPUT_MERGE_H

#include "lib/decode.h"

/* The events of one CPU. If @has_event, then @event is the next of them. */
struct kft_stream {
	struct kft_decoder decoder;
	struct kft_event event;
	bool has_event;
	bool drained;	/* next_block() had none, and is not asked until kft_merge_retry() */
};

struct kft_merge {
	/* Returns the CPU's next block, or NULL. It may reuse the memory of the previous one. */
	const void *(*next_block)(struct kft_merge *merge, unsigned int cpu);
	struct kft_stream *streams;	/* by CPU */
	/* If this is set, only gaps and the events of the same task as this event are given. */
	const struct kft_event *task_filter;
};

int kft_merge_init(struct kft_merge *merge);
void kft_merge_free(struct kft_merge *merge);
void kft_merge_rewind(struct kft_merge *merge);

/* Makes the drained streams ask for a block again. */
void kft_merge_retry(struct kft_merge *merge);

/* Returns the stream with the earliest event, or NULL. Clear its @has_event to move past that. */
struct kft_stream *kft_merge_earliest(struct kft_merge *merge);

#endif /* KFT_OUTPUT_MERGE_H */
