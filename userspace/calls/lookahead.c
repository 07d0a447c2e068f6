// SPDX-License-Identifier: GPL-2.0
#include "base/memory.h"
#include "calls/lookahead.h"

#define NO_TRACK	(~0ULL)

static size_t slot_at(const struct lookahead *ahead, size_t distance)
{
	return (ahead->first + distance) % LOOKAHEAD_EVENTS;
}

static void append(struct lookahead *ahead, const struct kft_event *event)
{
	size_t slot = slot_at(ahead, ahead->count++);

	event_keep(&ahead->queue[slot], event);
	ahead->tracks[slot] = event_nests(event) ? event_track(event) : NO_TRACK;
	ahead->bytes += ahead->queue[slot].attached.room;
}

void lookahead_drop(struct lookahead *ahead)
{
	struct kept_event *kept = &ahead->queue[ahead->first];

	ahead->bytes -= kept->attached.room;
	event_forget(kept);
	/* Restart an empty queue at slot 0, so that short searches reuse the same pages. */
	ahead->first = --ahead->count ? slot_at(ahead, 1) : 0;
}

static bool read_more(struct lookahead *ahead)
{
	const struct kft_event *event;

	if (ahead->count == LOOKAHEAD_EVENTS || ahead->bytes > LOOKAHEAD_BYTES)
		return false;
	event = frames_next(ahead->frames, ahead->source);
	if (event)
		append(ahead, event);
	ahead->at_end = !event;
	return event;
}

static void begin_search(struct lookahead *ahead)
{
	if (!ahead->queue) {
		ahead->queue = xcalloc(LOOKAHEAD_EVENTS, sizeof(*ahead->queue));
		ahead->tracks = xcalloc(LOOKAHEAD_EVENTS, sizeof(*ahead->tracks));
	}
	/* Copy the current event first, since reading on makes it invalid. */
	if (!ahead->count) {
		append(ahead, ahead->event);
		ahead->event = &ahead->queue[ahead->first].event;
	}
}

const struct kft_event *lookahead_peek(struct lookahead *ahead, size_t distance)
{
	begin_search(ahead);
	while (distance >= ahead->count) {
		if (!read_more(ahead))
			return NULL;
	}
	return &ahead->queue[slot_at(ahead, distance)].event;
}

const struct kft_event *lookahead_find(struct lookahead *ahead, size_t *distance)
{
	u64 track = event_track(ahead->event);
	size_t at = *distance;

	begin_search(ahead);
	while (++at < ahead->count || read_more(ahead)) {
		if (ahead->tracks[slot_at(ahead, at)] == track) {
			*distance = at;
			return &ahead->queue[slot_at(ahead, at)].event;
		}
	}
	return NULL;
}

void lookahead_free(struct lookahead *ahead)
{
	while (ahead->count)
		lookahead_drop(ahead);
	free(ahead->queue);
	free(ahead->tracks);
}
