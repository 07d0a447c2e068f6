/* SPDX-License-Identifier: GPL-2.0 */
/* For calls.c: the table of tracks, and which of them to forget so that it stays bounded. */
#ifndef CALLS_TRACKS_H
#define CALLS_TRACKS_H

#include "calls/calls.h"

/* The first call from @call down that is no gap mark. */
static inline struct call *real_call(struct call *call)
{
	while (call && call->is_gap_mark)
		call = call->below;
	return call;
}

/* Must end all calls of @track. */
typedef void track_end_fn(struct calls *calls, struct track *track);

/* A new track for @event. To make room it may drop others, each after @end. */
struct track *tracks_add(struct calls *calls, const struct kft_event *event, track_end_fn *end);

/* Drops all, each after @end. */
void tracks_free(struct calls *calls, track_end_fn *end);

#endif /* CALLS_TRACKS_H */
