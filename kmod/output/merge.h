/* SPDX-License-Identifier: GPL-2.0 */
/* Merges the events of all CPUs by time. */
#ifndef KFT_MERGE_H
#define KFT_MERGE_H

#include "lib/decode.h"

struct kft_stream {
	struct kft_decoder decoder;
	struct kft_event event;
	bool has_event;
	bool dry;		/* next_block() had none; not asked again until woken */
};

struct kft_merge {
	/* The CPU's next block, which may replace its last; or NULL. */
	const void *(*next_block)(struct kft_merge *merge, unsigned int cpu);
	struct kft_stream *streams;	/* by CPU */
	const struct kft_event *only;	/* if set, just the gaps and the events of its task */
};

int kft_merge_init(struct kft_merge *merge);
void kft_merge_free(struct kft_merge *merge);
void kft_merge_rewind(struct kft_merge *merge);

/* Has the streams that ran dry ask for a block again. */
void kft_merge_wake(struct kft_merge *merge);

/* The stream with the earliest event, or NULL. Clear its @has_event to move on. */
struct kft_stream *kft_merge_earliest(struct kft_merge *merge);

#endif /* KFT_MERGE_H */
