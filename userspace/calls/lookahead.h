/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Reads a source in order, and lets its user search a bounded window of the events to come. Events
 * are copied only while a search has read ahead of them.
 */
#ifndef CALLS_LOOKAHEAD_H
#define CALLS_LOOKAHEAD_H

#include "calls/frames.h"
#include "trace/event.h"

#define LOOKAHEAD_EVENTS	65536
#define LOOKAHEAD_BYTES		(16U << 20)	/* the limit on their stacks and values */

/* Starts zeroed but for the first two fields. */
struct lookahead {
	struct source *source;
	struct frames *frames;		/* may be NULL */
	const struct kft_event *event;	/* the current event; a search may move it */
	bool at_end;			/* the source has no more than is in @queue */

	struct kept_event *queue;	/* a ring; if not empty, the current event is at @first */
	u64 *tracks;			/* the track of each event in @queue, for quick searches */
	size_t first, count;
	size_t bytes;
};

void lookahead_drop(struct lookahead *ahead);

/* Returns the next event, which is valid until the next call, or NULL at the end. */
static inline const struct kft_event *lookahead_next(struct lookahead *ahead)
{
	if (ahead->count)
		lookahead_drop(ahead);
	ahead->event = ahead->count ? &ahead->queue[ahead->first].event :
				      frames_next(ahead->frames, ahead->source);
	return ahead->event;
}

/*
 * Returns the next CALL or EXIT on the track of the current event, or NULL if the window has none.
 * *@distance is how far ahead the last one was found, and must be 0 at first.
 */
const struct kft_event *lookahead_find(struct lookahead *ahead, size_t *distance);

/* Returns the event that comes @distance after the current one, or NULL outside the window. */
const struct kft_event *lookahead_peek(struct lookahead *ahead, size_t distance);

void lookahead_free(struct lookahead *ahead);

#endif /* CALLS_LOOKAHEAD_H */
