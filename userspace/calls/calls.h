/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Builds call trees from the events of a source, and calls its user back as each call begins and
 * ends. Only the open calls are kept in memory, for at most TRACKS_MAX tracks.
 *
 * After a gap, the depth of a call does not tell who its parent is: the gap may hold the return of
 * the open call and the entry of another. The open call stays the parent only if there is proof
 * that it is still open; see find_parent(). Otherwise the new call goes under a gap mark. That is a
 * made-up call, whose own parent is the innermost call that is proven open, if there is one.
 */
#ifndef CALLS_CALLS_H
#define CALLS_CALLS_H

#include "calls/gaps.h"
#include "calls/lookahead.h"
#include "calls/requests.h"
#include "calls/sched_times.h"

/* The name of a gap mark in every view. It cannot clash, since no symbol has brackets. */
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
	CALL_GAP_MARK,		/* it was a gap mark, not a call */
};

struct call {
	/* Its CALL event. That of a gap mark has only a task, a time and a depth. */
	struct kept_event entry;
	struct call *parent;		/* its caller, a gap mark, or NULL */
	/* The next on the track's stack. It is @parent, unless calls in doubt lie between. */
	struct call *below;
	u64 number;			/* from 1, whatever the selection; 0 in a gap mark */
	struct traced_request *request;
	struct handoff *run;		/* the innermost run that it is in, or NULL */
	struct ancestry ancestry;
	bool begins_request;
	bool is_gap_mark;
	bool selected;			/* selection_has() its entry; false in a gap mark */

	/* Private to calls.c. */
	bool returns;			/* its EXIT has been seen ahead */
	bool lost_time;			/* lost calls may have run directly inside it */
	u8 doubt;			/* enum doubt */
	u16 depth;			/* a CALL at this depth or less ends it */
	u32 searched;			/* the search_period() in which its EXIT was not found */
	u64 replaced_ns;		/* when another call is known to have its depth, or 0 */
	u64 children_ns;
	u64 unplaced_ns;		/* the time of gap marks above it that had no parent */
	u64 innermost_ns;		/* how long it was the top call, outside gaps */

	u64 data[];			/* the user's @call_size bytes, zeroed at the beginning */
};

/* A track is one task at one interrupt level. An idle one may be freed, and made anew later. */
struct track {
	struct call *top;		/* the innermost open call, or NULL */
	struct handoff *run;		/* the innermost open run, or NULL */
	struct last_seen last;
	u16 epoch;			/* of its latest event */
	u32 tid, pid;			/* as of its latest event */
	char comm[KFT_COMM_LEN];
	u64 data[];			/* the user's @track_size bytes, zeroed at first */
};

struct calls;

/*
 * Any callback may be NULL. A call ends after all its children, and it is @track->top during both
 * @begin and @end. Gap marks begin and end as calls do.
 */
struct calls_ops {
	size_t call_size;
	size_t track_size;
	size_t request_size;
	size_t handoff_size;
	void (*begin)(struct calls *calls, struct track *track, struct call *call);
	/* @exit is NULL unless the call returned. Its times are in @calls->times. */
	void (*end)(struct calls *calls, struct track *track, struct call *call, enum call_end how,
		    const struct kft_event *exit);
	/* Gets a selected EXIT whose CALL is not in the trace. @track->top is its parent. */
	void (*orphan)(struct calls *calls, struct track *track, const struct kft_event *exit);
	/* Gets each event that is neither a CALL nor an EXIT, of any kind, selected or not. */
	void (*other)(struct calls *calls, const struct kft_event *event);
	/* The track's calls have all ended, and it is about to be freed. */
	void (*leave)(struct calls *calls, struct track *track);
	/*
	 * @handoff has a new state, because of @step. That is NULL for a run that ends without an
	 * END, and @track is NULL for a cancellation. A QUEUE is reported before its START even if
	 * it comes just after it. @other gets each HANDOFF event later, in the trace's order.
	 */
	void (*handoff)(struct calls *calls, struct track *track, struct handoff *handoff,
			const struct kft_event *step);
	/* @handoff is about to be freed. In HANDOFF_WAITING, the trace does not show it run. */
	void (*handoff_end)(struct calls *calls, struct handoff *handoff);
	/* All calls and hand-offs of @request have ended, and it is about to be freed. */
	void (*request_end)(struct calls *calls, struct traced_request *request);
};

/* How a call's time divides. The last three and its children's @total_ns add up to the first. */
struct call_times {
	u64 total_ns;			/* its duration, or without one that of its children */
	u64 self_ns;
	u64 lost_ns;			/* time in gaps, which may belong to lost calls */
	u64 unplaced_ns;		/* time of calls in it under a gap mark with no parent */
};

/* What is missing from the calls that were read. Views that add up calls warn of it. */
struct losses {
	/* struct calls counts these itself. */
	u64 gaps, lost;		/* the selected gaps, and the events known to be in them */
	u64 forgotten;		/* tracks dropped inside calls, though their task may be alive */
	u64 handoffs_forgotten;	/* see HANDOFFS_WAITING_MAX */
	bool partial;		/* a recording is cut off or damaged */

	/* Its user counts these, among the calls that it shows. */
	u64 unreturned;		/* calls whose return was hooked but is not in the trace */
	u64 orphans;		/* returns whose call is not in the trace */
	u64 unplaced;		/* calls directly under a gap mark */
	u64 unsplit;		/* with --sched, calls that returned and have no split */
	bool unselected_time;	/* a selected call spent time in one that was not selected */
};

/* Where an event other than a CALL or an EXIT fell. Any of these may be NULL. */
struct place {
	struct track *track;		/* for a SCHED, of the task that it is about */
	struct call *call;		/* the innermost call, unless a run has begun inside that */
	struct handoff *run;		/* the innermost run; for a HANDOFF, see @calls->handoff */
};

/* The user embeds this, sets @ops and @ahead.source, and zeroes what it does not need. */
struct calls {
	const struct calls_ops *ops;
	struct lookahead ahead;
	struct selection *selection;	/* NULL selects everything */
	struct losses losses;

	u64 now_ns;			/* the time of the latest event */
	u64 latest_ns;			/* the same, but counting SCHED events too */
	u16 latest_epoch;		/* at that time */
	bool follows;			/* the trace was made with --follow, or has had a HANDOFF */
	u64 serial;			/* the number of the latest event, from 1 */
	bool selected;			/* selection_has() that event; not set if it ends a call */
	struct call *begun;		/* the call that it began, or NULL */
	struct place place;		/* where it fell, if it is neither a CALL nor an EXIT */
	struct handoff *handoff;	/* what it is a step of, if it is a HANDOFF; may be NULL */
	u64 call_number;		/* the call that it begins, ends or fell in, or 0 */
	u64 request_number;		/* its request, or 0 */
	struct call_times times;	/* the times of the call that is ending */
	const struct time_split *split;	/* its split; NULL without --sched, or if it is unknown */
	struct time_split known_split;
	struct sched_times sched;
	struct requests requests;
	u64 nr_calls;
	bool started;			/* calls_next() has been called */
	struct gaps gaps;
	struct ordered_map tracks;	/* by event_track() */
	size_t sweep_at;		/* the number of tracks at which some are dropped */
	struct call *spare;		/* a list of ended calls, for reuse */
};

/* Reads one event and makes its callbacks. Returns it, valid until the next call, or NULL. */
const struct kft_event *calls_next(struct calls *calls);

/*
 * Returns the next event that is selected, or NULL at the end. This is for views that list events
 * without nesting them, and it sets @calls->ops if that is NULL. A selection by duration gives
 * only gaps, EXITs, and the HANDOFFs that end a wait.
 */
const struct kft_event *calls_next_selected(struct calls *calls);

/* The @end of any ops that are used with calls_next_selected(). */
void calls_select_exit(struct calls *calls, struct track *track, struct call *call,
		       enum call_end how, const struct kft_event *exit);

/*
 * Sets @calls->place, and the numbers and @selected with it, for @event. That is no CALL or EXIT.
 * Only calls.c uses this.
 */
void calls_place(struct calls *calls, const struct kft_event *event);

/* Returns where @track, which may be NULL, is now. */
struct place calls_place_on(struct track *track);

/* Returns where the task that made @event is now, at that event's level. */
struct place calls_place_of(const struct calls *calls, const struct kft_event *event);

/* Returns the number of the request at @place, or 0. */
static inline u64 place_request(const struct place *place)
{
	return place->call ? place->call->request->number :
	       place->run ? place->run->request->number : 0;
}

/* Ends the calls that are still open, and frees everything. */
void calls_finish(struct calls *calls);

/* Reads the rest of the source, and then does calls_finish(). */
void calls_read(struct calls *calls);

/* Returns the track of the task and level of @event, or NULL. */
static inline struct track *calls_track(const struct calls *calls, const struct kft_event *event)
{
	return map_get(&calls->tracks.by_key, event_track(event));
}

/* Returns whether the caller of @call is unknown, so that it stands directly under a gap mark. */
static inline bool call_is_unplaced(const struct call *call)
{
	return call->parent && call->parent->is_gap_mark;
}

/* Returns whether events were lost since @call began, so that its subtree may be incomplete. */
static inline bool call_spans_gap(const struct calls *calls, const struct call *call)
{
	return calls->gaps.until_ns > call->entry.event.ns;
}

/* Returns whether events were lost since @handoff was queued, so that its run may be among them. */
static inline bool handoff_spans_gap(const struct calls *calls, const struct handoff *handoff)
{
	return calls->gaps.until_ns > handoff->queued_ns;
}

/* Returns whether tracing was paused or changed since then, which can hide its run too. */
static inline bool handoff_spans_change(const struct calls *calls, const struct handoff *handoff)
{
	return calls->latest_epoch != handoff->epoch;
}

#endif /* CALLS_CALLS_H */
