/* SPDX-License-Identifier: GPL-2.0 */
/* A source's events in order, with a bounded view of those to come. It copies only those. */
#ifndef CALLS_LOOKAHEAD_H
#define CALLS_LOOKAHEAD_H

#include "calls/frames.h"
#include "trace/event.h"

#define LOOKAHEAD_EVENTS	65536
#define LOOKAHEAD_BYTES		(16U << 20)	/* of their stacks and values */

/* Starts zeroed but for the first two fields. */
struct lookahead {
	struct source *source;
	struct frames *frames;		/* may be NULL */
	const struct kft_event *event;	/* the one at hand; lookahead_find() may move it */
	bool at_end;			/* the source has no more than is in @queue */

	struct kept_event *queue;	/* a ring; unless it is empty, @first is the one at hand */
	u64 *tracks;			/* beside @queue, so that a search is quick */
	size_t first, count;
	size_t bytes;
};

void lookahead_drop(struct lookahead *ahead);

/* The next event, valid until the next call; NULL at the end. */
static inline const struct kft_event *lookahead_next(struct lookahead *ahead)
{
	if (ahead->count)
		lookahead_drop(ahead);
	ahead->event = ahead->count ? &ahead->queue[ahead->first].event :
				      frames_next(ahead->frames, ahead->source);
	return ahead->event;
}

/*
 * The next CALL or EXIT with the event_track() of the event at hand, or NULL if
 * none is in view. *@distance is where the last one was found, and 0 at first.
 */
const struct kft_event *lookahead_find(struct lookahead *ahead, size_t *distance);

void lookahead_free(struct lookahead *ahead);

#endif /* CALLS_LOOKAHEAD_H */
