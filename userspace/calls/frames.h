/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Joins the frames of each stack to the entries that made them, for all tasks
 * of a stream and in bounded memory. In doubt, a frame has no entry.
 */
#ifndef CALLS_FRAMES_H
#define CALLS_FRAMES_H

#include "trace/source.h"

/* A task may be forgotten once so many others have had events since its last. */
#define FRAMES_TASKS	512

struct frames;

/* @source names the functions, and must outlive the result. */
struct frames *frames_new(struct source *source);
void frames_free(struct frames *frames);

/*
 * Must see every event and gap in time order, shown or not. Returns @event, or
 * if it has a stack a copy for frames_entry(), valid as long as @event is and
 * until the next call. event_keep() keeps the entries too.
 */
const struct kft_event *frames_add(struct frames *frames, const struct kft_event *event);

/* source_next() through frames_add(), unless @frames is NULL. */
static inline const struct kft_event *frames_next(struct frames *frames, struct source *source)
{
	const struct kft_event *event = source_next(source);

	return event && frames ? frames_add(frames, event) : event;
}

/* A backtrace has the levels 0 to nr_frames: the event's own address, then its frames. */
static inline struct kft_frame backtrace_frame(const struct kft_event *event, unsigned int level)
{
	if (level)
		return kft_event_frame(event, level - 1);
	return (struct kft_frame){ .address = event->func, .position = -1, .interrupted = true };
}

/*
 * The entry of the function that @level lies in. @entry points into @event, and
 * has no stack. Returns false if that call was not recorded.
 */
bool frames_entry(const struct kft_event *event, unsigned int level, struct kft_event *entry);

#endif /* CALLS_FRAMES_H */
