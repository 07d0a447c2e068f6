// SPDX-License-Identifier: GPL-2.0
#include "base/array.h"
#include "base/number.h"
#include "calls/doubt.h"
#include "calls/tracks.h"

static struct call_times times_of(const struct call *call, const struct kft_event *exit)
{
	u64 rest, self;

	if (!exit)
		return (struct call_times){ .total_ns = call->children_ns };
	/* Each duration is rounded alone, so the children's can add up to a little more. */
	rest = sub_or_zero(exit->duration_ns, call->children_ns + call->unplaced_ns);
	self = call->lost_time ? MIN(call->innermost_ns, rest) : rest;
	return (struct call_times){ exit->duration_ns, self, rest - self, call->unplaced_ns };
}

/*
 * Adds the time of a call that has ended to its parent. If the call has no duration, what is known
 * of its time passes to the call below it.
 */
static void pass_down(const struct call *call, enum call_end how, u64 total_ns)
{
	struct call *below = call->below;

	if (call->parent)
		call->parent->children_ns += total_ns;
	else
		below->unplaced_ns += total_ns;
	if (how == CALL_RETURNED)
		return;
	below->unplaced_ns += call->unplaced_ns;
	below->lost_time |= call->lost_time || (how != CALL_INFERRED && call->doubt);
	if (how == CALL_INFERRED)
		below->innermost_ns += call->innermost_ns;
}

/* With --sched, a call's task's clocks at its entry are kept behind the user's data. */
static size_t mark_offset(const struct calls *calls)
{
	return sizeof(struct call) + roundup(calls->ops->call_size, sizeof(u64));
}

static struct sched_mark *mark_of(const struct calls *calls, struct call *call)
{
	return (struct sched_mark *)((char *)call + mark_offset(calls));
}

static const struct time_split *split_of(struct calls *calls, struct call *call,
					 const struct kft_event *exit)
{
	struct sched_mark now = sched_times_mark(&calls->sched, exit);

	return sched_split(mark_of(calls, call), &now, exit->duration_ns, &calls->known_split) ?
	       &calls->known_split : NULL;
}

static void end_top(struct calls *calls, struct track *track, enum call_end how,
		    const struct kft_event *exit)
{
	struct call *call = track->top;

	if (track->run)
		requests_end_runs(calls, track, call);
	/* The gap that hides this return may hide the END of its run too. */
	if (how == CALL_MISSED && call->doubt && call->run)
		requests_set_doubt(track, true);
	if (call->is_gap_mark)
		how = CALL_GAP_MARK;
	else if (!exit && call->entry.event.call & KFT_CALL_INFERRED)
		how = CALL_INFERRED;
	calls->times = times_of(call, exit);
	calls->split = exit && calls->ahead.source->info.sched ? split_of(calls, call, exit) : NULL;
	if (calls->ops->end)
		calls->ops->end(calls, track, call, how, exit);
	if (call->below)
		pass_down(call, how, calls->times.total_ns);
	track->top = call->below;
	if (call->begins_request)
		requests_end_call(calls, call);
	call->below = calls->spare;
	calls->spare = call;
}

/* Ends the open calls at @depth and deeper, none of which has a recorded return. */
static inline void end_from(struct calls *calls, struct track *track, unsigned int depth,
			    enum call_end how)
{
	while (track->top && track->top->depth >= depth)
		end_top(calls, track, how, NULL);
}

static void end_track(struct calls *calls, struct track *track)
{
	end_from(calls, track, 0, CALL_UNFINISHED);
	requests_end_runs(calls, track, NULL);
}

static struct call *push(struct calls *calls, struct track *track, struct call *parent,
			 const struct kft_event *entry)
{
	size_t mark_size = calls->ahead.source->info.sched ? sizeof(struct sched_mark) : 0;
	struct call *call = calls->spare ?: xcalloc(1, mark_offset(calls) + mark_size);

	calls->spare = call->below;
	event_keep(&call->entry, entry);
	memset((char *)call + sizeof(call->entry), 0,
	       sizeof(*call) - sizeof(call->entry) + calls->ops->call_size);
	call->parent = parent;
	call->below = track->top;
	if (parent)
		call->ancestry = parent->ancestry;
	call->depth = entry->depth;
	requests_begin_call(calls, track, call);
	track->top = call;
	return call;
}

static void begin_gap_mark(struct calls *calls, struct track *track, struct call *parent)
{
	const struct kft_event *event = calls->ahead.event;
	struct kft_event entry = {
		.type = KFT_REC_CALL, .ns = event->ns, .cpu = event->cpu, .tid = event->tid,
		.pid = event->pid, .call = event->call & KFT_CALL_LEVEL,
		.depth = parent ? parent->depth + 1 : 0,
	};
	struct call *mark;

	memcpy(entry.comm, event->comm, sizeof(entry.comm));
	mark = push(calls, track, parent, &entry);
	mark->is_gap_mark = true;
	mark->ancestry.has_gap_mark = true;
	mark->lost_time = true;
	mark->depth = mark->below ? mark->below->depth : 0;
	if (calls->ops->begin)
		calls->ops->begin(calls, track, mark);
}

/* A failed search for an EXIT is repeated only once half of the lookahead window is new. */
static u32 search_period(const struct calls *calls)
{
	return (u32)(calls->serial / (LOOKAHEAD_EVENTS / 2)) + 1;
}

/*
 * Looks ahead for the EXITs of the track's calls, and marks the innermost call that has one as
 * open. A call in strong doubt that has no EXIT is ended, since nothing else can prove it open.
 */
static void search_exits(struct calls *calls, struct track *track)
{
	const struct kft_event *next = calls->ahead.event;
	struct call *call = real_call(track->top), *below;
	size_t distance = 0;

	while (call && call->doubt && call->searched != search_period(calls)) {
		if (next && returns_from(next, call)) {
			call->returns = true;
			prove_open(call);
			return;
		}
		if (next && next->depth > call->depth) {
			next = lookahead_find(&calls->ahead, &distance);
			continue;
		}
		call->searched = search_period(calls);
		if (next && next->type == KFT_REC_EXIT && next->depth == call->depth)
			call->replaced_ns = sub_or_zero(next->ns, next->duration_ns);
		below = real_call(call->below);
		if ((next || calls->ahead.at_end) && call->doubt == DOUBT_STRONG &&
		    call == real_call(track->top))
			end_from(calls, track, call->depth, next ? CALL_MISSED : CALL_UNFINISHED);
		call = below;
	}
}

static void end_replaced(struct calls *calls, struct track *track)
{
	const struct call *call, *outermost = NULL;

	for (call = track->top; call; call = call->below) {
		if (call->doubt && call->replaced_ns && call->replaced_ns <= calls->now_ns)
			outermost = call;
	}
	if (outermost)
		end_from(calls, track, outermost->depth, CALL_MISSED);
}

/*
 * Leaves the parent of the current event on top of the track. That is the call one level up if it
 * is known to be open, and a gap mark otherwise.
 *
 * A later EXIT of a call proves that it is open. A matching return address and stack position prove
 * less, since the next call of that function would have the same ones. They settle only a weak
 * doubt, and only if no later EXIT says otherwise.
 */
static void find_parent(struct calls *calls, struct track *track)
{
	unsigned int depth = calls->ahead.event->depth;
	struct call *sure;

	search_exits(calls, track);
	end_replaced(calls, track);
	sure = real_call(track->top);
	if (sure && sure->doubt == DOUBT_WEAK &&
	    is_made_by(calls->ahead.source->symbols, calls->ahead.event, sure))
		prove_open(sure);
	/* Calls that are still in doubt stay on the stack, so that a late EXIT can time them. */
	while (sure && sure->doubt)
		sure = real_call(sure->below);
	if (track->top && track->top->is_gap_mark) {
		if (track->top->parent == sure && (!sure || sure->depth + 1U < depth))
			return;
		end_top(calls, track, CALL_GAP_MARK, NULL);
	}
	if (sure ? sure->depth + 1U < depth : depth)
		begin_gap_mark(calls, track, sure);
}

static inline bool is_plain_child(const struct call *top, const struct kft_event *event)
{
	return top ? !top->doubt && !top->is_gap_mark && top->depth + 1 == event->depth :
		     !event->depth;
}

/* Whether @event itself shows that events of its task are missing before it. */
static bool skips_events(const struct call *top, const struct kft_event *event)
{
	if (event->type != KFT_REC_EXIT)
		return event->depth > top->depth + 1;
	return event->depth >= top->depth && !returns_from(event, top);
}

/* Accounts for the time since the track's last event, and for the gaps in it. */
static void catch_up(struct calls *calls, struct track *track, const struct kft_event *event)
{
	struct gap_effect effect = { DOUBT_NONE };
	struct call *top = track->top;

	if (calls->gaps.count)
		effect = gaps_since(&calls->gaps, &track->last, event);
	/* A new epoch can mean that tracing was paused. */
	if (effect.doubt == DOUBT_STRONG || event->epoch != track->epoch)
		requests_set_doubt(track, true);
	if (!top)
		return;
	if (effect.doubt)
		cast_doubt(top, effect.doubt);
	if (effect.time_lost || (effect.doubt && skips_events(top, event)))
		top->lost_time = true;
	else
		top->innermost_ns += sub_or_zero(event->ns, track->last.ns);
}

static struct track *track_of(struct calls *calls, const struct kft_event *event)
{
	struct track *track = calls_track(calls, event) ?: tracks_add(calls, event, end_track);

	/* The tid has been reused by a thread of another process. */
	if (track->pid != event->pid)
		end_track(calls, track);
	if (track->top || track->run)
		catch_up(calls, track, event);
	track->pid = event->pid;
	track->epoch = event->epoch;
	track->last = (struct last_seen){ calls->serial, event->ns, event->cpu };
	memcpy(track->comm, event->comm, sizeof(track->comm));
	return track;
}

/* @call is as for selection_has(). */
static inline bool select_event(struct calls *calls, const struct kft_event *event,
				struct call *call)
{
	calls->selected = selection_has(calls->selection, calls->ahead.source, event,
					call ? &call->ancestry : NULL);
	return calls->selected;
}

/* Leaves on top of the track the call in which the current event, a CALL or a HANDOFF, falls. */
static inline void settle(struct calls *calls, struct track *track, const struct kft_event *event)
{
	end_from(calls, track, event->depth, CALL_MISSED);
	if (!is_plain_child(track->top, event))
		find_parent(calls, track);
}

static void add_call(struct calls *calls, struct track *track, const struct kft_event *event)
{
	struct call *call;

	settle(calls, track, event);
	call = push(calls, track, track->top, calls->ahead.event);
	/* See calls/pruning.h for the count. */
	calls->nr_calls += 1 + call->entry.event.count;
	call->number = calls->nr_calls;
	calls->call_number = call->number;
	calls->request_number = call->request->number;
	call->selected = select_event(calls, &call->entry.event, call);
	if (calls->ahead.source->info.sched)
		*mark_of(calls, call) = sched_times_mark(&calls->sched, &call->entry.event);
	calls->begun = call;
	if (calls->ops->begin)
		calls->ops->begin(calls, track, call);
}

static void add_exit(struct calls *calls, struct track *track, const struct kft_event *exit)
{
	end_from(calls, track, exit->depth + 1U, CALL_MISSED);
	if (track->top && track->top->is_gap_mark && track->top->depth == exit->depth)
		end_top(calls, track, CALL_GAP_MARK, NULL);
	if (track->top && returns_from(exit, track->top)) {
		prove_open(track->top);
		if (track->top->run) {
			requests_end_runs(calls, track, track->top);
			requests_set_doubt(track, false);
		}
		calls->call_number = track->top->number;
		calls->request_number = track->top->request->number;
		end_top(calls, track, CALL_RETURNED, exit);
		return;
	}
	end_from(calls, track, exit->depth, CALL_MISSED);
	if (track->top && !is_plain_child(track->top, exit))
		find_parent(calls, track);
	calls->split = NULL;
	calls->call_number = 0;
	calls->request_number = track->top ? track->top->request->number : 0;
	if (select_event(calls, calls->ahead.event, track->top) && calls->ops->orphan)
		calls->ops->orphan(calls, track, calls->ahead.event);
}

static void add_handoff(struct calls *calls, struct track *track, const struct kft_event *event)
{
	bool ends = kft_event_handoff(event).what == KFT_HANDOFF_END;
	const struct handoff *run = ends ? requests_find_run(track, event) : NULL;

	while (run && track->top != run->host)
		end_top(calls, track, CALL_MISSED, NULL);
	if (track && !ends)
		settle(calls, track, event);
	calls->follows = true;
	calls->handoff = requests_add(calls, track);
}

/* Ends the calls without a hooked return that an event at @depth shows to be over. */
static void end_inferred(struct calls *calls, struct track *track, unsigned int depth)
{
	while (track && track->top && track->top->depth >= depth &&
	       track->top->entry.event.call & KFT_CALL_INFERRED)
		end_top(calls, track, CALL_INFERRED, NULL);
}

static void add_other(struct calls *calls, struct track *track, const struct kft_event *event)
{
	if (event->type == KFT_REC_HANDOFF) {
		add_handoff(calls, track, event);
		event = calls->ahead.event;
	} else if (event->type == KFT_REC_SCHED) {
		calls->latest_ns = event->ns;
		calls->latest_epoch = event->epoch;
	} else if (event->type == KFT_REC_TRACEPOINT || event->type == KFT_REC_LOG) {
		end_inferred(calls, calls_track(calls, event), event->depth);
	}
	calls_place(calls, event);
	if (calls->selected && event->type == KFT_REC_LOST) {
		calls->losses.gaps++;
		calls->losses.lost += event->count;
	}
	if (calls->ops->other)
		calls->ops->other(calls, event);
}

/* A CANCEL can come from a task that is not traced, so its depth says nothing. */
static bool has_depth(const struct kft_event *event)
{
	return event->type == KFT_REC_HANDOFF &&
	       kft_event_handoff(event).what != KFT_HANDOFF_CANCEL;
}

const struct kft_event *calls_next(struct calls *calls)
{
	const struct selection *selection = calls->selection;
	const struct kft_event *event;
	struct track *track = NULL;

	if (!calls->started && selection && selection->pruning)
		pruning_apply(selection->pruning, &selection->roots, calls->ahead.source);
	calls->started = true;
	event = lookahead_next(&calls->ahead);
	if (!event)
		return NULL;
	calls->begun = NULL;
	if (calls->ahead.source->info.sched)
		sched_times_add(&calls->sched, event);
	/* Other kinds may not come through the ring, so they say nothing about calls or gaps. */
	if ((event_is_basic(event) && !event_is_imported(event)) ||
	    event->type == KFT_REC_HANDOFF) {
		calls->now_ns = event->ns;
		calls->latest_ns = event->ns;
		if (event->type != KFT_REC_LOST)
			calls->latest_epoch = event->epoch;
		calls->serial++;
		if (event_nests(event) || has_depth(event))
			track = track_of(calls, event);
		if (calls->gaps.count || event->type == KFT_REC_LOST)
			gaps_add(&calls->gaps, event, calls->serial);
	}
	if (event->type == KFT_REC_CALL)
		add_call(calls, track, event);
	else if (event->type == KFT_REC_EXIT)
		add_exit(calls, track, event);
	else
		add_other(calls, track, event);
	return calls->ahead.event;
}

void calls_finish(struct calls *calls)
{
	calls->losses.partial |= calls->ahead.source->cut || calls->ahead.source->incomplete;
	tracks_free(calls, end_track);
	requests_finish(calls);
	while (calls->spare) {
		struct call *call = calls->spare;

		calls->spare = call->below;
		event_forget(&call->entry);
		free(call);
	}
	sched_times_free(&calls->sched);
	gaps_free(&calls->gaps);
	lookahead_free(&calls->ahead);
}

void calls_read(struct calls *calls)
{
	while (calls_next(calls))
		;
	calls_finish(calls);
}
