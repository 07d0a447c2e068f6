// SPDX-License-Identifier: GPL-2.0
#include "base/memory.h"
#include "calls/calls.h"

static void end_top(struct calls *calls, struct track *track, enum call_end how,
		    const struct kft_event *exit)
{
	struct call *call = track->top;

	if (calls->ops->end)
		calls->ops->end(calls, track, call, how, exit);
	track->top = call->parent;
	call->parent = calls->spare;
	calls->spare = call;
}

/* Ends the calls from @depth on, none of which has a return to show. */
static inline void end_from(struct calls *calls, struct track *track, unsigned int depth,
			    enum call_end how)
{
	while (track->top && track->top->entry.event.depth >= depth)
		end_top(calls, track,
			track->top->entry.event.call & KFT_CALL_INFERRED ? CALL_INFERRED : how,
			NULL);
}

static struct track *track_of(struct calls *calls, const struct kft_event *event)
{
	struct track *track = calls_track(calls, event);

	if (!track) {
		track = xcalloc(1, sizeof(*track) + calls->ops->track_size);
		track->tid = event->tid;
		track->level = kft_event_level(event);
		map_put(&calls->by_key, event_track(event), track);
		*(calls->last_track ? &calls->last_track->next : &calls->tracks) = track;
		calls->last_track = track;
	} else if (track->pid != event->pid) {
		/* The number has passed to a thread of another process. */
		end_from(calls, track, 0, CALL_UNFINISHED);
	}
	track->pid = event->pid;
	track->cpu = event->cpu;
	memcpy(track->comm, event->comm, sizeof(track->comm));
	return track;
}

static void add_call(struct calls *calls, const struct kft_event *event)
{
	struct track *track = track_of(calls, event);
	struct call *call;

	end_from(calls, track, event->depth, CALL_MISSED);
	call = calls->spare ?: xcalloc(1, sizeof(*call) + calls->ops->call_size);
	calls->spare = call->parent;
	event_keep(&call->entry, event);
	memset(call->data, 0, calls->ops->call_size);
	call->parent = track->top;
	track->top = call;
	if (calls->ops->begin)
		calls->ops->begin(calls, track, call);
}

static bool returns_from(const struct kft_event *exit, const struct kft_event *entry)
{
	return exit->func == entry->func && exit->stamp == entry->stamp &&
	       exit->depth == entry->depth;
}

static void add_exit(struct calls *calls, const struct kft_event *exit)
{
	struct track *track = track_of(calls, exit);

	end_from(calls, track, exit->depth + 1U, CALL_MISSED);
	if (track->top && returns_from(exit, &track->top->entry.event)) {
		end_top(calls, track, CALL_RETURNED, exit);
		return;
	}
	end_from(calls, track, exit->depth, CALL_MISSED);
	if (calls->ops->orphan)
		calls->ops->orphan(calls, track, exit);
}

void calls_add(struct calls *calls, const struct kft_event *event)
{
	calls->now_ns = event->ns;
	if (event->type == KFT_REC_CALL) {
		add_call(calls, event);
		return;
	}
	if (event->type == KFT_REC_EXIT) {
		add_exit(calls, event);
		return;
	}
	if (event->type == KFT_REC_LOST) {
		calls->gaps++;
		if (event->until_ns > calls->gap_until_ns)
			calls->gap_until_ns = event->until_ns;
	}
	if (calls->ops->other)
		calls->ops->other(calls, event);
}

void calls_finish(struct calls *calls)
{
	struct track *track;

	for (track = calls->tracks; track; track = track->next)
		end_from(calls, track, 0, CALL_UNFINISHED);
	for (track = calls->tracks; track && calls->ops->leave; track = track->next)
		calls->ops->leave(calls, track);
	map_clear(&calls->by_key, free);
	calls->tracks = NULL;
	calls->last_track = NULL;
	while (calls->spare) {
		struct call *call = calls->spare;

		calls->spare = call->parent;
		event_forget(&call->entry);
		free(call);
	}
}
