/* SPDX-License-Identifier: GPL-2.0 */
/* Works out whether a gap may hold lost events of a task, between two of its recorded events. */
#ifndef CALLS_GAPS_H
#define CALLS_GAPS_H

#include "base/map.h"
#include "trace/event.h"

/* How much doubt a gap casts on whether a call is still open. */
enum doubt {
	DOUBT_NONE,
	/* The gap was on a CPU where the task was not seen, or the module passed calls over. */
	DOUBT_WEAK,
	/* The task's own CPU dropped events, so any return and any entry may be among them. */
	DOUBT_STRONG,
};

/* Starts zeroed. A serial is the number of an event in the stream, from 1. */
struct gaps {
	u64 count;
	u64 until_ns;		/* when the last gap ended */
	u64 task_serial;	/* the latest gap that may hold events of a task */
	u64 task_until_ns;	/* when the last such gap ended */
	struct map by_cpu;
};

/* Where and when a task had its latest event. */
struct last_seen {
	u64 serial;
	u64 ns;
	u32 cpu;
};

struct gap_effect {
	enum doubt doubt;
	bool time_lost;		/* the time between the events may belong to lost calls */
};

/* This must see every event from the first gap on, each after gaps_since() has seen it. */
void gaps_add(struct gaps *gaps, const struct kft_event *event, u64 serial);

/* Returns the effect of the gaps since @last on the track of @event, which is a CALL or an EXIT. */
struct gap_effect gaps_since(const struct gaps *gaps, const struct last_seen *last,
			     const struct kft_event *event);

/* Frees the memory of @gaps. Its counts and times can still be read. */
void gaps_free(struct gaps *gaps);

#endif /* CALLS_GAPS_H */
