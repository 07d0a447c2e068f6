// SPDX-License-Identifier: GPL-2.0
#include "base/memory.h"
#include "base/message.h"
#include "trace/blocks.h"
#include "trace/event.h"

struct block_stream {
	struct stream stream;	/* first, so that a callback can cast to this struct */
	struct kft_event event;
	struct kft_decoder decoder;
	struct source *source;
	next_block_fn *next_block;
	unsigned int index;
};

static bool load_block(struct block_stream *blocks)
{
	struct source *source = blocks->source;
	const void *block;
	size_t size;
	int got;

	while ((got = blocks->next_block(source, blocks->index, &block, &size)) > 0) {
		int err = kft_decoder_load(&blocks->decoder, block, size);

		if (!err)
			return true;
		source->incomplete = true;
		if (err == -EPROTONOSUPPORT) {
			complain("the trace has a format later than version %d; use a newer kftrace",
				 KFT_BLOCK_VERSION_2);
			return false;
		}
		complain("a block has a damaged head; its events are left out");
	}
	source->incomplete |= got < 0;
	return false;
}

static const struct kft_event *next_event(struct stream *stream)
{
	struct block_stream *blocks = (struct block_stream *)stream;
	struct kft_decoder *decoder = &blocks->decoder;
	int got;

	/* Before the first block, the zeroed decoder reports the end of a block. */
	while ((got = kft_decode(decoder, &blocks->event)) <= 0) {
		if (got < 0) {
			complain("block %llu of CPU %u is damaged; the rest of it is left out",
				 decoder->head.seq, decoder->head.cpu);
			blocks->source->incomplete = true;
		}
		if (!load_block(blocks))
			return NULL;
	}
	/* A block can only report a gap with a count, but the size of this gap is unknown. */
	if (blocks->event.causes & GAP_CUT)
		blocks->event.count = 0;
	return &blocks->event;
}

void source_add_blocks(struct source *source, unsigned int count, next_block_fn *next_block)
{
	for (unsigned int i = 0; i < count; i++) {
		struct block_stream *blocks = xcalloc(1, sizeof(*blocks));

		blocks->stream = (struct stream){ .next = next_event, .release = free };
		blocks->source = source;
		blocks->next_block = next_block;
		blocks->index = i;
		source_add_stream(source, &blocks->stream);
	}
}
