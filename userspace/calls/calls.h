/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Call trees from a stream of events. It holds only the calls that are open,
 * and those of no more than TRACKS_MAX tracks.
 *
 * After a gap, depth does not tell whose child a call is: the gap may have taken
 * the return of the open call and the entry of another. The open call remains
 * the parent only with proof that it is still open; see find_parent(). Otherwise
 * the call stands under a gap mark, a made-up call that is the child of the
 * innermost call that is proven open, or of none.
 */
#ifndef CALLS_CALLS_H
#define CALLS_CALLS_H

#include "calls/gaps.h"
#include "calls/lookahead.h"

/* What every view calls a gap mark. No symbol has brackets. */
#define GAP_MARK	"[gap]"

/* At TRACKS_MAX tracks, the quietest are forgotten until TRACKS_KEPT are left. */
#define TRACKS_MAX	32768
#define TRACKS_KEPT	24576

#define FORGOTTEN_TEXT	"tasks whose open calls were given up, since too many were inside calls: %llu"

enum call_end {
	CALL_RETURNED,		/* the only end with an EXIT, and so with a duration */
	CALL_MISSED,		/* it is over, but its return was not recorded */
	CALL_INFERRED,		/* its return is not hooked */
	CALL_UNFINISHED,	/* the task or the trace ended first, or the task was forgotten */
	CALL_GAP_MARK,		/* it was no call */
};

struct call {
	/* Its CALL, with arguments, values and stack. A gap mark has a task, time and depth. */
	struct kept_event entry;
	struct call *parent;		/* its caller, a gap mark, or NULL */
	/* Next on the track's stack: @parent, unless a gap mark lies on calls that are in doubt. */
	struct call *below;
	bool is_gap_mark;
	bool in_subtree;		/* the selection's; a call begins with that of @parent */

	/* Private to calls.c. */
	bool returns;			/* its EXIT has been seen ahead */
	bool lost_time;			/* lost calls may have run directly inside it */
	u8 doubt;			/* enum doubt */
	u16 depth;			/* a CALL at this depth or less ends it */
	u32 searched;			/* the search_period() in which its EXIT was not found */
	u64 replaced_ns;		/* when another call is known to have its depth, or 0 */
	u64 children_ns;
	u64 unplaced_ns;		/* of gap marks that lay on it and had no parent */
	u64 innermost_ns;		/* for how long it was the top, with no gap */

	u64 data[];			/* the user's @call_size bytes, zeroed at the beginning */
};

/* One task at one interrupt level. Among many, one with no open call may go, and come anew. */
struct track {
	struct call *top;		/* the innermost open call, or NULL */
	struct track *next;		/* in order of appearance */
	u64 key;			/* event_track() */
	struct last_seen last;
	u32 tid, pid;			/* as of its latest event */
	char comm[KFT_COMM_LEN];
	u64 data[];			/* the user's @track_size bytes, zeroed at first */
};

struct calls;

/*
 * Any callback may be NULL. A call ends after all its children, and is
 * @track->top in both. Gap marks begin and end as calls do.
 */
struct calls_ops {
	size_t call_size;
	size_t track_size;
	void (*begin)(struct calls *calls, struct track *track, struct call *call);
	/* @exit is NULL unless the call returned. Its times are in @calls->times. */
	void (*end)(struct calls *calls, struct track *track, struct call *call, enum call_end how,
		    const struct kft_event *exit);
	/* An EXIT whose CALL is not in the trace. @track->top is its parent. */
	void (*orphan)(struct calls *calls, struct track *track, const struct kft_event *exit);
	/* A flat ENTRY, a marker, a trigger or a gap. */
	void (*other)(struct calls *calls, const struct kft_event *event);
	/* The track's calls have all ended, and it is about to be freed. */
	void (*leave)(struct calls *calls, struct track *track);
};

/* The parts of a call's time. With the @total_ns of its children, the last three make the first. */
struct call_times {
	u64 total_ns;			/* its duration, or without one that of its children */
	u64 self_ns;
	u64 lost_ns;			/* it fell in gaps, so nobody knows whose it is */
	u64 unplaced_ns;		/* of calls in it, under a gap mark that has no parent */
};

/* The user embeds this, zeroed but for @ops, @ahead.source and perhaps @ahead.frames. */
struct calls {
	const struct calls_ops *ops;
	struct lookahead ahead;
	u64 now_ns;			/* of the latest event */
	u64 serial;			/* how many events so far */
	struct gaps gaps;
	struct call_times times;	/* of the call that is ending */
	u64 forgotten;			/* tracks dropped inside calls, with no sign of an exit */
	struct track *tracks, *last_track;
	struct map by_key;
	size_t sweep_at;		/* the number of tracks at which some are dropped */
	struct call *spare;
};

/* Reads one event, and makes its callbacks. It is valid until the next call; NULL at the end. */
const struct kft_event *calls_next(struct calls *calls);

/* Ends the calls that are still open, and frees everything. */
void calls_finish(struct calls *calls);

/* Reads all that is left of the source, and finishes. */
void calls_read(struct calls *calls);

/* The track of the task and level of @event, or NULL. */
static inline struct track *calls_track(const struct calls *calls, const struct kft_event *event)
{
	return map_get(&calls->by_key, event_track(event));
}

/* Whether events were lost since @call began, so that its subtree may be incomplete. */
static inline bool call_spans_gap(const struct calls *calls, const struct call *call)
{
	return calls->gaps.until_ns > call->entry.event.ns;
}

#endif /* CALLS_CALLS_H */
