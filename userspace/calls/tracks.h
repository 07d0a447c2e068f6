/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The table of tracks in struct calls, which forgets tasks to stay bounded. Only calls.c uses it.
 */
#ifndef CALLS_TRACKS_H
#define CALLS_TRACKS_H

#include "calls/calls.h"

/* Returns the first call from @call downwards that is not a gap mark, or NULL. */
static inline struct call *real_call(struct call *call)
{
	while (call && call->is_gap_mark)
		call = call->below;
	return call;
}

/* Ends all open calls of @track. */
typedef void track_end_fn(struct calls *calls, struct track *track);

/* Adds a track for @event. To make room it may drop other tracks, calling @end on each first. */
struct track *tracks_add(struct calls *calls, const struct kft_event *event, track_end_fn *end);

/* Calls @end on every track, and frees them all. */
void tracks_free(struct calls *calls, track_end_fn *end);

#endif /* CALLS_TRACKS_H */
