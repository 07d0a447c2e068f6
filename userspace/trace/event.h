/* SPDX-License-Identifier: GPL-2.0 */
/* Events that outlive their block, and the tasks that they belong to. */
#ifndef TRACE_EVENT_H
#define TRACE_EVENT_H

#include "base/bytes.h"
#include "kmod/lib/decode.h"

/* Joins the KFT_LOST_* bits of a gap: the events were in a part of the file that is unreadable. */
#define GAP_DAMAGED	(1U << 14)

/* Likewise: the CPU's last events may be missing from the file. Such a gap's count is 0. */
#define GAP_CUT		(1U << 13)

/* Starts zeroed, and can be used again and again. It must not move while it holds an event. */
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

/* Tells apart the sequences in which calls nest: each task at each interrupt level. */
static inline u64 event_track(const struct kft_event *event)
{
	/* Every CPU's idle task has the number 0. */
	return (u64)(event->tid ?: ~event->cpu) << 2 | kft_event_level(event);
}

#endif /* TRACE_EVENT_H */
