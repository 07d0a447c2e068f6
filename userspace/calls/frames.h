/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Gives the frames of a backtrace their arguments, by joining each frame to the earlier entry event
 * that made it. It follows all tasks in bounded memory. A frame that is in doubt gets no entry.
 *
 * It also restores the frames of traced functions that ended in a jump, which no stack has. An
 * entry with the return address and position of the one before is a tail call if the module marked
 * it so, or if the instruction there calls the first of them directly. Otherwise it may be the next
 * call through one pointer.
 */
#ifndef CALLS_FRAMES_H
#define CALLS_FRAMES_H

#include "trace/source.h"

/* A task may be forgotten once so many others have had events since its last. */
#define FRAMES_TASKS	512

/* Of a longer run of tail calls, only the first so many get a frame. */
#define FRAMES_TAIL_CALLERS	16

struct frames;

/* @source supplies the names of functions, and must outlive the result. */
struct frames *frames_new(struct source *source);
void frames_free(struct frames *frames);

/* As frames_new(), for a view of a file that shows no arguments: NULL if it has no tail callers. */
struct frames *frames_new_for_tail_calls(struct source *source);

/*
 * This must see every event in time order, selected or not. Returns @event, or, if that has a
 * stack, a copy on which frames_entry() works. The copy is valid until the next call, and no longer
 * than @event. event_keep() keeps the joined entries too.
 */
const struct kft_event *frames_add(struct frames *frames, const struct kft_event *event);

/* Returns source_next(), passed through frames_add() unless @frames is NULL. */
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
 * Finds the entry of the function at @level of a backtrace. @entry points into @event, and has no
 * stack. Returns false if that call was not recorded.
 */
bool frames_entry(const struct kft_event *event, unsigned int level, struct kft_event *entry);

/*
 * The same for a function that stands between @level and the next, because it jumped on. Number 0
 * is the innermost.
 */
bool frames_tail_caller(const struct kft_event *event, unsigned int level, unsigned int number,
			struct kft_event *entry);

#endif /* CALLS_FRAMES_H */
