// SPDX-License-Identifier: GPL-2.0
#include "base/array.h"
#include "trace/bound_event.h"
#include "trace/source.h"

static inline bool earlier(const struct stream *a, const struct stream *b)
{
	if (a->event->ns != b->event->ns)
		return a->event->ns < b->event->ns;
	return (ascending(a->event->cpu, b->event->cpu) ?: ascending(a->order, b->order)) < 0;
}

void source_add_stream(struct source *source, struct stream *stream)
{
	const struct kft_event *first = stream->next(stream);
	unsigned int at = source->nr_waiting;
	u64 ns;

	if (!first) {
		stream->release(stream);
		return;
	}
	/* A gap with no event before it has no start time, so its end counts instead. */
	ns = first->type == KFT_REC_LOST && !first->ns ? first->until_ns : first->ns;
	source->info.start_ns = MIN(source->info.start_ns, ns);

	stream->event = first;
	stream->order = source->nr_added++;
	source->heap = grow(source->heap, source->nr_waiting++, sizeof(struct stream *));
	for (; at && earlier(stream, source->heap[(at - 1) / 2]); at = (at - 1) / 2)
		source->heap[at] = source->heap[(at - 1) / 2];
	source->heap[at] = stream;
}

/* Puts @stream at the top of the heap, and lets it sink to its place. */
static void sift_down(struct source *source, struct stream *stream)
{
	struct stream **heap = source->heap;
	unsigned int at, child;

	for (at = 0; (child = 2 * at + 1) < source->nr_waiting; at = child) {
		if (child + 1 < source->nr_waiting && earlier(heap[child + 1], heap[child]))
			child++;
		if (!earlier(heap[child], stream))
			break;
		heap[at] = heap[child];
	}
	heap[at] = stream;
}

static inline const struct kft_event *next_merged(struct source *source)
{
	/* The last event belongs to its stream, so that stream could not move on until now. */
	if (source->taken) {
		struct stream *stream = source->heap[0];

		stream->event = stream->next(stream);
		if (!stream->event) {
			stream->release(stream);
			stream = --source->nr_waiting ? source->heap[source->nr_waiting] : NULL;
		}
		sift_down(source, stream);
	}
	source->taken = source->nr_waiting;
	if (!source->taken)
		return NULL;
	results_add(&source->results, source->heap[0]->event);
	return source->heap[0]->event;
}

const struct kft_event *source_next(struct source *source)
{
	const struct kft_event *event;

	while ((event = next_merged(source)) && source->open.calls.count && event_is_entry(event)) {
		event = open_list_mark(&source->open, event);
		if (event)
			break;
	}
	return event;
}

static void release_detached(struct source *source)
{
	free(source);
}

struct source *source_detach(struct source *source)
{
	struct source *detached = xcalloc(1, sizeof(*detached));

	detached->release = release_detached;
	detached->symbols = symbols_new();
	detached->results.complete = true;
	detached->heap = source->heap;
	detached->nr_waiting = source->nr_waiting;
	detached->taken = source->taken;
	/* The entries are marked as they are merged, and so before any filter sees them. */
	detached->open.calls = source->open.calls;
	source->open.calls = (struct map){ 0 };
	source->heap = NULL;
	source->nr_waiting = 0;
	source->taken = false;
	return detached;
}

int source_close(struct source *source)
{
	bool incomplete;

	for (unsigned int i = 0; i < source->nr_waiting; i++)
		source->heap[i]->release(source->heap[i]);
	incomplete = source->incomplete;
	map_clear(&source->bindings, bindings_free);
	signatures_free(source->signatures);
	symbols_free(source->symbols);
	bytes_free(&source->header);
	bytes_free(&source->trailer);
	bytes_free(&source->layouts);
	value_names_free(&source->value_names);
	tracepoint_printer_free(&source->printer);
	tracepoints_free(&source->tracepoints);
	ustacks_free(&source->ustacks);
	open_list_free(&source->open);
	results_free(&source->results);
	free(source->heap);
	source->release(source);
	return incomplete ? -1 : 0;
}
