/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The way from the first call of a request to a place in it, through calls and hand-offs. Unlike a
 * struct call, a route outlives its calls, and then has their results. Routes share their start.
 */
#ifndef CALLS_ROUTES_H
#define CALLS_ROUTES_H

#include "calls/calls.h"
#include "calls/conventions.h"

enum route_kind { ROUTE_CALL, ROUTE_GAP_MARK, ROUTE_HANDOFF };

/* The last step of a route. */
struct route {
	struct route *up;		/* NULL in the first */
	const struct route *run;	/* the latest hand-off, which may be this step, or NULL */
	enum route_kind kind;
	size_t holders;

	struct kept_event entry;
	struct kept_event exit;		/* unless the result is unrecorded */
	struct result result;

	u64 func, func_ns;		/* the callback or 0, and when that was known */
	u8 via;				/* enum kft_via */
	bool repeats;			/* earlier hand-offs of the same work are left out */
	char link[LINK_NAME_SIZE];	/* untrusted */
};

/* The data of each call and of each hand-off must begin with this. */
struct route_slot {
	struct route *route;		/* NULL until one is needed */
};

/* Returns the caller of @call, or NULL. The call in which a run happens to begin is none. */
static inline struct call *caller_of(const struct call *call)
{
	return call->run && call->below == call->run->host ? NULL : call->parent;
}

/* These return a route that ends at @call or just before it, for the caller to put. */
struct route *route_to(struct call *call);
struct route *route_above(struct call *call);

/* Call this whenever @handoff is reported, with the @track of that report. */
void route_note_handoff(const struct track *track, struct handoff *handoff);

void route_end_call(struct call *call, const struct kft_event *exit, const struct result *result);
void route_end_handoff(struct handoff *handoff);

/* Whether the run @inner is @outer or was set off by it. NULL stands for a request's first call. */
bool run_is_within(const struct route *inner, const struct route *outer);

/* @route may be NULL. */
void route_put(struct route *route);

#endif /* CALLS_ROUTES_H */
