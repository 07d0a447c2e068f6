/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A source is a trace that is being read: its events in time order, and the names and
 * types that are needed to show them. The events come from any number of streams, which
 * the source merges by time. trace/blocks.h makes a stream of one CPU's ring blocks, but
 * a stream can get its events from anywhere.
 */
#ifndef TRACE_SOURCE_H
#define TRACE_SOURCE_H

#include "base/map.h"
#include "kmod/lib/decode.h"
#include "symbols/symbols.h"
#include "trace/direct_calls.h"
#include "trace/gpu.h"
#include "trace/imports.h"
#include "trace/metadata.h"
#include "trace/open_list.h"
#include "trace/results.h"
#include "trace/signatures.h"
#include "trace/tracepoint_text.h"
#include "trace/ustacks.h"
#include "trace/value_names.h"

/* A sequence of events in time order. Its implementation embeds this and sets both functions. */
struct stream {
	/* Returns the next event, which stays valid until the next call, or NULL at the end. */
	const struct kft_event *(*next)(struct stream *stream);
	/* Frees the stream. The source calls this after the last event, or when it is closed. */
	void (*release)(void *stream);

	const struct kft_event *event;	/* for the merge: the event that is next in line */
	unsigned int order;		/* for the merge: how many streams were added before it */
};

/* The code that opens a trace embeds this, fills in the first group of fields and adds streams. */
struct source {
	void (*release)(struct source *source);	/* frees the struct that embeds the source */
	/* Opens the same events again, from the first. NULL for a trace that is read only once. */
	struct source *(*reopen)(struct source *source);
	call_target_fn *call_target;	/* NULL unless the trace is of the running kernel */
	struct trace_info info;
	struct imports *imports;	/* NULL unless it has GPU profiles */
	struct symbols *symbols;	/* this and the next four are freed with the source */
	struct signatures *signatures;	/* may be NULL */
	struct bytes header;		/* see trace/metadata.h */
	struct bytes trailer;		/* likewise; it is empty if the trace was cut off */
	struct bytes layouts;		/* the text of names/layouts, terminated unless empty */
	struct value_names value_names;
	struct ustacks ustacks;
	struct tracepoints tracepoints;
	struct tracepoint_printer printer;
	struct open_list open;
	struct results results;		/* unless complete, of the events handed out so far */

	bool raw;			/* ignore types; set this before any value is read */
	bool untyped;			/* a function without a signature was shown as registers */
	struct map bindings;		/* a cache; see trace/bound_event.h */

	bool incomplete;		/* a part was unreadable, and the user has been told */
	bool cut;			/* the end is missing, and the user has been told */

	struct stream **heap;		/* the streams that have an event, the earliest first */
	unsigned int nr_waiting, nr_added;
	bool taken;			/* the event of the first stream has been handed out */
};

/*
 * Takes over @stream and reads its first event. If that is earlier than the start of
 * the trace, the start moves back to it. Add all streams before calling source_next().
 */
void source_add_stream(struct source *source, struct stream *stream);

/*
 * Moves the streams of @source to a new source that has nothing else. A stream that reads from that
 * one can then take their place, and filter the events.
 */
struct source *source_detach(struct source *source);

/*
 * Returns the next event or gap, which stays valid until the next call, or NULL at the end.
 * Events with the same time come in the order of their CPUs, and then of their streams.
 */
const struct kft_event *source_next(struct source *source);

/* Frees the source. Returns -1 if it was incomplete. */
int source_close(struct source *source);

/* Returns the function that @event is about, or NULL if no symbol holds its address. */
static inline const struct symbol *source_func(struct source *source, const struct kft_event *event)
{
	return symbols_find(source->symbols, event->func, event->ns);
}

/* Returns the function that holds the return address of @entry, or NULL. */
static inline const struct symbol *source_caller(struct source *source,
						 const struct kft_event *entry)
{
	return symbols_find_caller(source->symbols, entry->caller, entry->ns);
}

/* Converts an event's time to the time since the start of the trace. */
static inline u64 source_elapsed_ns(const struct source *source, u64 ns)
{
	return ns > source->info.start_ns ? ns - source->info.start_ns : 0;
}

/* Returns when the trace started, by CLOCK_REALTIME. */
static inline u64 source_wall_start_ns(const struct source *source)
{
	return source->info.start_ns + (u64)source->info.wall_offset_ns;
}

static inline const struct symbol *source_frame_symbol(struct source *source,
						       struct kft_frame frame, u64 ns)
{
	if (frame.interrupted)
		return symbols_find(source->symbols, frame.address, ns);
	return symbols_find_caller(source->symbols, frame.address, ns);
}

#endif /* TRACE_SOURCE_H */
