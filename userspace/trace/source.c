// SPDX-License-Identifier: GPL-2.0
#include "base/memory.h"
#include "base/message.h"
#include "trace/bound_event.h"
#include "trace/event.h"
#include "trace/metadata.h"
#include "trace/source.h"

struct stream {
	struct kft_event event;
	struct kft_decoder decoder;
	bool in_block;
};

static bool load_block(struct source *source, struct stream *stream)
{
	unsigned int index = (unsigned int)(stream - source->streams);
	const void *block;
	size_t size;
	int got;

	while ((got = source->ops->next_block(source, index, &block, &size)) > 0) {
		int err = kft_decoder_load(&stream->decoder, block, size);

		if (!err)
			return true;
		source->incomplete = true;
		if (err == -EPROTONOSUPPORT) {
			complain("the trace has a format later than version %d; use a newer kftrace",
				 KFT_BLOCK_VERSION);
			return false;
		}
		complain("a block has a damaged head; its events are left out");
	}
	source->incomplete |= got < 0;
	return false;
}

static bool advance(struct source *source, struct stream *stream)
{
	for (;;) {
		int got = stream->in_block ? kft_decode(&stream->decoder, &stream->event) : 0;

		if (got > 0) {
			if (stream->event.causes & GAP_CUT)
				stream->event.count = 0;
			return true;
		}
		if (got < 0) {
			complain("block %llu of CPU %u is damaged; the rest of it is left out",
				 stream->decoder.head.seq, stream->decoder.head.cpu);
			source->incomplete = true;
		}
		stream->in_block = load_block(source, stream);
		if (!stream->in_block)
			return false;
	}
}

static bool earlier(const struct stream *a, const struct stream *b)
{
	return a->event.ns != b->event.ns ? a->event.ns < b->event.ns : a->event.cpu < b->event.cpu;
}

static void sift_down(struct source *source, unsigned int at)
{
	struct stream **heap = source->heap, *moving = heap[at];
	unsigned int child;

	for (; (child = 2 * at + 1) < source->nr_waiting; at = child) {
		if (child + 1 < source->nr_waiting && earlier(heap[child + 1], heap[child]))
			child++;
		if (!earlier(heap[child], moving))
			break;
		heap[at] = heap[child];
	}
	heap[at] = moving;
}

/* The header speaks of the images that were loaded when it was made. */
static void adopt_build_ids(struct source *source)
{
	size_t i;

	for (i = 0; source->symbols && i < source->symbols->nr_images; i++) {
		struct image *image = source->symbols->images[i];
		const char *id;
		char *key;

		if (image->build_id || image->loaded_ns > source->origin.start_ns ||
		    image->unloaded_ns <= source->origin.start_ns)
			continue;
		key = xasprintf(METADATA_BUILD_ID "%s", image->name);
		id = metadata_get(&source->header, key);
		if (id && *id && !id[strspn(id, "0123456789abcdef")])
			image->build_id = id;
		free(key);
	}
}

void source_start(struct source *source, unsigned int nr_streams)
{
	unsigned int i;

	adopt_build_ids(source);
	source->streams = xcalloc(nr_streams, sizeof(struct stream));
	source->heap = xcalloc(nr_streams, sizeof(struct stream *));
	for (i = 0; i < nr_streams; i++) {
		struct stream *stream = &source->streams[i];
		u64 ns;

		if (!advance(source, stream))
			continue;
		source->heap[source->nr_waiting++] = stream;
		/* A gap with no event before it has only an end. */
		ns = stream->event.type == KFT_REC_LOST && !stream->event.ns ?
		     stream->event.until_ns : stream->event.ns;
		if (ns < source->origin.start_ns)
			source->origin.start_ns = ns;
	}
	for (i = source->nr_waiting / 2; i--;)
		sift_down(source, i);
}

const struct kft_event *source_next(struct source *source)
{
	/* An event points into its block, so its stream moves on only now. */
	if (source->taken) {
		if (!advance(source, source->heap[0]))
			source->heap[0] = source->heap[--source->nr_waiting];
		if (source->nr_waiting > 1)
			sift_down(source, 0);
	}
	source->taken = source->nr_waiting;
	return source->taken ? &source->heap[0]->event : NULL;
}

int source_close(struct source *source)
{
	bool incomplete = source->incomplete;

	bindings_free(&source->bindings);
	signatures_free(source->signatures);
	symbols_free(source->symbols);
	bytes_free(&source->header);
	bytes_free(&source->trailer);
	bytes_free(&source->layouts);
	free(source->streams);
	free(source->heap);
	source->ops->release(source);
	return incomplete ? -1 : 0;
}
