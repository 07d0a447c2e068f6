// SPDX-License-Identifier: GPL-2.0
/* Finds the call, the run and the request in which an event fell, and selects events by that. */
#include "calls/calls.h"

static struct track *busy_track(const struct calls *calls, u32 task, unsigned int level)
{
	struct track *track = map_get(&calls->tracks.by_key, (u64)task << 2 | level);

	return track && (track->top || track->run) ? track : NULL;
}

static struct track *track_for(const struct calls *calls, const struct kft_event *event)
{
	unsigned int level;

	/* The GPU is in no call, and a call of CUDA begins outside the driver. */
	if (event_is_imported(event))
		return NULL;
	if (event->type == KFT_REC_HANDOFF)
		return busy_track(calls, event_task(event), kft_event_level(event));
	if (event->type != KFT_REC_SCHED)
		return busy_track(calls, event_task(event), event_context(event));
	/* With PREEMPT_RT a softirq can sleep. Without it, it can still be interrupted. */
	level = calls->sched.sleep ? calls->sched.sleep->level == 1 :
				     kft_event_sched(event).level == 2;
	return busy_track(calls, sched_event_task(event), level) ?:
	       busy_track(calls, sched_event_task(event), !level);
}

struct place calls_place_on(struct track *track)
{
	struct place place = { .track = track };

	if (!track)
		return place;
	if (track->run && track->run->host == track->top) {
		place.run = track->run;
	} else {
		place.call = track->top;
		place.run = track->top ? track->top->run : NULL;
	}
	return place;
}

struct place calls_place_of(const struct calls *calls, const struct kft_event *event)
{
	return calls_place_on(busy_track(calls, event_task(event), event_context(event)));
}

/* Selects @event as if it were of the function and the task in which it fell. */
static bool select_inside(struct calls *calls, const struct kft_event *event,
			  struct ancestry *ancestry)
{
	const struct place *place = &calls->place;
	struct kft_event like = *event;

	like.func = place->call ? place->call->entry.event.func : place->run->func;
	like.tid = place->track->tid;
	like.pid = place->track->pid;
	memcpy(like.comm, place->track->comm, sizeof(like.comm));
	return selection_has(calls->selection, calls->ahead.source, &like, ancestry);
}

static void place_step(struct calls *calls, const struct kft_event *step)
{
	struct handoff *handoff = calls->handoff;
	struct kft_event like = *step;

	like.func = handoff->func;
	calls->request_number = handoff->request->number;
	calls->selected = selection_has_step(calls->selection, calls->ahead.source, &like,
					     &handoff->ancestry, handoff->queuer_func);
}

void calls_place(struct calls *calls, const struct kft_event *event)
{
	struct place *place = &calls->place;
	struct ancestry ancestry = { 0 };

	*place = calls_place_on(calls->tracks.count && event->type != KFT_REC_LOST ?
				track_for(calls, event) : NULL);
	if (place->track)
		ancestry = place->call ? place->call->ancestry : place->run->ancestry;
	calls->call_number = place->call ? place->call->number : 0;
	calls->request_number = ancestry.request;
	if (event->type == KFT_REC_HANDOFF && calls->handoff) {
		place_step(calls, event);
	} else if (place->track && !event_is_basic(event)) {
		calls->selected = select_inside(calls, event, &ancestry);
	} else {
		/* A marker or a trigger is not under a root, even where it falls inside one. */
		ancestry.has_root = false;
		ancestry.refused = false;
		calls->selected = selection_has(calls->selection, calls->ahead.source, event,
						&ancestry);
	}
	if (event->type == KFT_REC_HANDOFF && !calls->handoff)
		calls->request_number = 0;
}

void calls_select_exit(struct calls *calls, struct track *track, struct call *call,
		       enum call_end how, const struct kft_event *exit)
{
	if (exit)
		calls->selected = selection_has(calls->selection, calls->ahead.source, exit,
						&call->ancestry);
}

const struct kft_event *calls_next_selected(struct calls *calls)
{
	static const struct calls_ops ops = { .end = calls_select_exit };
	const struct kft_event *event;

	calls->ops = calls->ops ?: &ops;
	while ((event = calls_next(calls))) {
		bool slow_enough = selection_has_duration(calls->selection, event->duration_ns);

		if (calls->selected && (slow_enough || event->type == KFT_REC_LOST))
			break;
	}
	return event;
}
