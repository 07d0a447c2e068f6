/* SPDX-License-Identifier: GPL-2.0 */
/* Which gaps may have swallowed events of a task between two of its recorded events. */
#ifndef CALLS_GAPS_H
#define CALLS_GAPS_H

#include "base/map.h"
#include "trace/event.h"

/* How far a gap puts it in doubt that a call is still open. */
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
	u64 until_ns;		/* when the last of them was over */
	u64 task_serial;	/* of the latest that may have had a task's events, */
	u64 task_until_ns;	/* and when the last of those was over */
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

/* Must see every event from the first gap on, after gaps_since() has. */
void gaps_add(struct gaps *gaps, const struct kft_event *event, u64 serial);

/* What the gaps mean for the task and level of @event, a CALL or an EXIT. */
struct gap_effect gaps_since(const struct gaps *gaps, const struct last_seen *last,
			   const struct kft_event *event);

/* The counts and times stay. */
void gaps_free(struct gaps *gaps);

#endif /* CALLS_GAPS_H */
