/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Writes the states of threads into a timeline. A thread is followed only while it is inside a call
 * or a run, so its state is unknown between those, and wherever a gap may hide a switch. A state is
 * therefore written at its end, when it is known to have lasted.
 */
#ifndef VIEWS_PERFETTO_SCHED_H
#define VIEWS_PERFETTO_SCHED_H

#include "views/perfetto_lanes.h"

/* The user sets @lanes and @calls, and zeroes the rest. */
struct states {
	struct lanes *lanes;
	const struct calls *calls;
	struct map cpus;	/* for each, the latest time at which a thread got it or left it */
	bool at_end;		/* the user sets this after the last event */
};

/* The thread of @lane begins a call or a run at @event. */
void states_enter(struct states *states, struct lane *lane, const struct kft_event *event);

/* It ends one. @event is NULL if that end is not in the trace. */
void states_leave(struct states *states, struct lane *lane, const struct kft_event *event);

/* Takes the current event of @states->calls, a SCHED that is about the thread of @lane. */
void states_add(struct states *states, struct lane *lane, const struct kft_event *event);

/* Frees @states, once all calls and runs have ended. */
void states_finish(struct states *states);

#endif /* VIEWS_PERFETTO_SCHED_H */
