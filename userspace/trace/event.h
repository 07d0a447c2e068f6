/* SPDX-License-Identifier: GPL-2.0 */
/* The kinds of event, the tasks that events belong to, and copies that outlive their stream. */
#ifndef TRACE_EVENT_H
#define TRACE_EVENT_H

#include "base/bytes.h"
#include "kmod/lib/decode.h"
#include "trace/gpu.h"

/*
 * A cause of a gap, beside the KFT_LOST_* bits: the events are in an unreadable part of the file.
 */
#define GAP_DAMAGED	(1U << 14)

/* Another cause: the CPU's last events may be missing from the file. Such a gap's count is 0. */
#define GAP_CUT		(1U << 13)

/* A flag of an entry, beside the KFT_CALL_*: no ring had it. See trace/open_list.h. */
#define CALL_RECOVERED	0x1000

/*
 * A deep copy of an event. It starts zeroed, can be reused, and must not move while it holds one.
 */
struct kept_event {
	struct kft_event event;
	u64 args[KFT_ARGS_MAX];
	struct bytes attached;
};

void event_keep(struct kept_event *kept, const struct kft_event *event);

static inline void event_forget(struct kept_event *kept)
{
	bytes_free(&kept->attached);
}

/* Returns whether @event is the entry of a function, with or without a depth. */
static inline bool event_is_entry(const struct kft_event *event)
{
	return event->type == KFT_REC_ENTRY || event->type == KFT_REC_CALL;
}

/* Returns whether @event has a depth and a level, and so a place in a call tree. */
static inline bool event_nests(const struct kft_event *event)
{
	return event->type == KFT_REC_CALL || event->type == KFT_REC_EXIT;
}

/*
 * Returns whether @event is of one of the kinds that function tracing itself records.
 * Only these affect call trees and backtraces. Do not add new kinds here: a view that
 * wants one tests for it, and all other code passes over it.
 */
static inline bool event_is_basic(const struct kft_event *event)
{
	return event_is_entry(event) || event->type == KFT_REC_EXIT ||
	       event->type == KFT_REC_MARKER || event->type == KFT_REC_TRIGGER ||
	       event->type == KFT_REC_LOST;
}

/* Returns a key for the task of @event. All idle tasks have the tid 0, so their CPU stands in. */
static inline u32 event_task(const struct kft_event *event)
{
	return event->tid ?: ~event->cpu;
}

/* Returns a key for the track of @event: its task at its interrupt level, in which calls nest. */
static inline u64 event_track(const struct kft_event *event)
{
	return (u64)event_task(event) << 2 | kft_event_level(event);
}

/* Returns the interrupt level at which @event was made, also for a kind that has no depth. */
static inline unsigned int event_context(const struct kft_event *event)
{
	return kft_event_level(event) ?: kft_state_level(event->state);
}

#endif /* TRACE_EVENT_H */
