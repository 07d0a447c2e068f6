/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Finds the calls that were still open when recording stopped. A missing return alone does not
 * show that: the task may have exited, the return may not be hooked, or it may have fallen into a
 * gap or a pause. The module's list of open calls settles it, if the trace has one.
 */
#ifndef CALLS_OPEN_CALLS_H
#define CALLS_OPEN_CALLS_H

#include "calls/calls.h"

/* Returns when recording stopped, or the time of the last event if the trace does not say. */
u64 calls_recorded_until(const struct calls *calls);

typedef void open_call_fn(struct calls *calls, struct track *track, struct call *call);

/*
 * Calls @visit on each call that is known to be open, whether it is selected or not. A callee comes
 * before its caller. Use this after the last event, and before calls_finish().
 */
void calls_visit_open(struct calls *calls, open_call_fn *visit);

typedef void unreturned_call_fn(struct calls *calls, struct call *call, bool certain);

/* The same, but also for each call that may be open, and for listed ones without a return hook. */
void calls_visit_unreturned(struct calls *calls, unreturned_call_fn *visit);

#endif /* CALLS_OPEN_CALLS_H */
