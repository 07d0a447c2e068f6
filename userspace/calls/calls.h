/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Call trees from a stream of events. It holds the calls that are open and
 * nothing else, so its memory follows the number of tasks.
 */
#ifndef CALLS_CALLS_H
#define CALLS_CALLS_H

#include "base/map.h"
#include "trace/event.h"

enum call_end {
	CALL_RETURNED,		/* the only end with an EXIT, and so with a duration */
	CALL_MISSED,		/* it is over, but its return was not recorded */
	CALL_INFERRED,		/* its return is not hooked */
	CALL_UNFINISHED,	/* the task or the trace ended first */
};

struct call {
	struct kept_event entry;	/* its CALL, with arguments, values and stack */
	struct call *parent;		/* the nearest open call; a gap can hide some between */
	u64 data[];			/* the user's @call_size bytes, zeroed at the beginning */
};

/* One task at one interrupt level. It lasts until calls_finish(). */
struct track {
	struct call *top;		/* the innermost open call, or NULL */
	struct track *next;		/* in order of appearance */
	u32 tid, pid, cpu;		/* as of its latest event */
	unsigned int level;
	char comm[KFT_COMM_LEN];
	u64 data[];			/* the user's @track_size bytes, zeroed at first */
};

struct calls;

/* Any callback may be NULL. A call ends after all its children, and is @track->top in both. */
struct calls_ops {
	size_t call_size;
	size_t track_size;
	void (*begin)(struct calls *calls, struct track *track, struct call *call);
	/* @exit is NULL unless the call returned. */
	void (*end)(struct calls *calls, struct track *track, struct call *call, enum call_end how,
		    const struct kft_event *exit);
	/* An EXIT whose CALL is not in the trace. */
	void (*orphan)(struct calls *calls, struct track *track, const struct kft_event *exit);
	/* A flat ENTRY, a marker, a trigger or a gap. */
	void (*other)(struct calls *calls, const struct kft_event *event);
	/* The track's calls have all ended, and it is about to be freed. */
	void (*leave)(struct calls *calls, struct track *track);
};

/* The user embeds this, zeroed but for @ops. */
struct calls {
	const struct calls_ops *ops;
	u64 now_ns;			/* of the latest event */
	u64 gaps;			/* how many so far */
	u64 gap_until_ns;		/* when the last of them was over */
	struct track *tracks, *last_track;
	struct map by_key;
	struct call *spare;
};

/* Takes the events of a source, in order. */
void calls_add(struct calls *calls, const struct kft_event *event);

/* Ends the calls that are still open, and frees everything. */
void calls_finish(struct calls *calls);

/* The track of the task and level of @event, or NULL if it has had no call. */
static inline struct track *calls_track(const struct calls *calls, const struct kft_event *event)
{
	return map_get(&calls->by_key, event_track(event));
}

/* Whether events were lost since @call began, so that its subtree may be incomplete. */
static inline bool call_spans_gap(const struct calls *calls, const struct call *call)
{
	return calls->gaps && calls->gap_until_ns > call->entry.event.ns;
}

#endif /* CALLS_CALLS_H */
