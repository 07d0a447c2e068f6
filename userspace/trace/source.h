/* SPDX-License-Identifier: GPL-2.0 */
/* The events of all CPUs in time order, from wherever their blocks come. */
#ifndef TRACE_SOURCE_H
#define TRACE_SOURCE_H

#include "base/map.h"
#include "kmod/lib/decode.h"
#include "symbols/symbols.h"
#include "trace/origin.h"
#include "trace/signatures.h"

struct source;

/* What a supplier of blocks provides. Each CPU's blocks are one stream. */
struct source_ops {
	/*
	 * Gives the stream's next block, which stays valid until the next call
	 * for that stream. Returns 1, 0 at the end, or -1.
	 */
	int (*next_block)(struct source *source, unsigned int stream, const void **block,
			  size_t *size);
	/* Frees the supplier, and the source with it. */
	void (*release)(struct source *source);
};

/* A supplier embeds this, zeroed, fills in the first group of fields and calls source_start(). */
struct source {
	const struct source_ops *ops;
	struct origin origin;
	struct symbols *symbols;	/* this and the next four are freed with the source */
	struct signatures *signatures;	/* may be NULL */
	struct bytes header;		/* facts; see trace/facts.h */
	struct bytes trailer;		/* facts; empty if the trace has no end */
	struct bytes layouts;		/* the text of names/layouts, terminated unless empty */

	bool raw;			/* use no types; set it before any value is read */
	bool untyped;			/* registers were shown for want of a signature */
	struct map bindings;		/* see trace/reading.h */

	bool incomplete;		/* something was unreadable, and a message said so */
	bool cut;			/* it has no end, and a message said so */

	struct stream *streams;
	struct stream **heap;		/* those with an event, the earliest first */
	unsigned int nr_waiting;
	bool taken;			/* the earliest event has been handed out */
};

/* Reads ahead to each stream's first event, and moves the origin's start back to the earliest. */
void source_start(struct source *source, unsigned int nr_streams);

/* The next event or gap, valid until the next call; NULL at the end. Ties go by CPU. */
const struct kft_event *source_next(struct source *source);

/* Returns -1 if the source was incomplete. */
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
	return ns > source->origin.start_ns ? ns - source->origin.start_ns : 0;
}

/* Returns when the trace started, by CLOCK_REALTIME. */
static inline u64 source_wall_start_ns(const struct source *source)
{
	return source->origin.start_ns + (u64)source->origin.wall_offset_ns;
}

static inline const struct symbol *source_frame_symbol(struct source *source,
						       struct kft_frame frame, u64 ns)
{
	if (frame.interrupted)
		return symbols_find(source->symbols, frame.address, ns);
	return symbols_find_caller(source->symbols, frame.address, ns);
}

#endif /* TRACE_SOURCE_H */
