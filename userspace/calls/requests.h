/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Requests and their hand-offs, as struct calls keeps them for its user.
 *
 * A request begins at an outermost call that is in no run. It owns that call's tree, each hand-off
 * that is queued in it, the calls of that hand-off's run, and so on. It is complete when the last
 * of these is over. Requests are numbered from 1 as they begin, whatever the selection.
 */
#ifndef CALLS_REQUESTS_H
#define CALLS_REQUESTS_H

#include "calls/selection.h"

/* With more hand-offs waiting, the oldest is given up. The module follows a quarter as many. */
#define HANDOFFS_WAITING_MAX	32768

#define HANDOFFS_FORGOTTEN_TEXT	"hand-offs that were given up, since too many were waiting: %llu"

#define LINK_NAME_SIZE		32

struct call;
struct calls;
struct track;

struct traced_request {
	u64 number;
	u64 func;			/* of its first call, or 0 if that is not in the trace */
	u64 begin_ns;
	u64 end_ns;			/* when a tree or a run of it last ended */
	u64 handoffs;			/* how many it has queued or joined */

	u64 holders;			/* private: its first call and its hand-offs, while kept */
	u64 data[];			/* the user's @request_size bytes, zeroed at first */
};

/*
 * A hand-off begins in one of the first three states, or in HANDOFF_RUNNING if its QUEUE was lost.
 * A cancellation can come too late, so HANDOFF_RUNNING can follow HANDOFF_CANCELLED.
 */
enum handoff_state {
	HANDOFF_WAITING,
	HANDOFF_UNFOLLOWED,		/* @flags says why; nothing follows */
	HANDOFF_JOINED,			/* the object was waiting already; nothing follows */
	HANDOFF_CANCELLED,
	HANDOFF_RUNNING,
	HANDOFF_RAN,
};

struct handoff {
	struct traced_request *request;
	enum handoff_state state;
	u8 via;				/* enum kft_via */
	u8 flags;			/* the KFT_HANDOFF_* of all its steps so far */
	bool queue_lost;		/* its request is made up, since its QUEUE is missing */
	bool end_lost;			/* its run is over, or the trace is, without an END */
	bool forgotten;			/* it was given up while it waited */
	u16 epoch;			/* of its first step */
	u64 id, object;
	u64 func;			/* the callback, or 0 if that is not known yet */
	char link[LINK_NAME_SIZE];	/* untrusted, terminated, and empty unless it is a link */
	u64 queued_ns, start_ns, end_ns;
	u64 wait_ns;			/* from the QUEUE to the START or the CANCEL */
	u64 joined;			/* in HANDOFF_JOINED: the object's request, or 0 if none */
	u64 queuer, queuer_func;	/* the number and function of the queueing call, or 0 */
	u64 hops;			/* 1 if it was queued outside any run, and so on */
	/* The run that queued it, or NULL. This is valid only in the first callback. */
	struct handoff *parent;
	struct ancestry ancestry;	/* what the calls of its run inherit */
	bool selected;			/* the selection has its QUEUE or its START */

	/* These hold in HANDOFF_RUNNING. */
	struct call *host;		/* the call in which the run began, or NULL */
	struct handoff *outer;		/* the next run on its track, or NULL */
	u16 depth;			/* of the run's outermost calls */

	/* Private to requests.c. */
	bool in_doubt;			/* its END may have been lost */
	bool queued_early;		/* its QUEUE was taken from the lookahead */
	u8 nesting;
	struct handoff_list *list;
	struct handoff *previous, *next;

	u64 data[];			/* the user's @handoff_size bytes, zeroed at first */
};

struct handoff_list {
	struct handoff *first, *last;
	size_t count;
};

/* Starts zeroed. */
struct requests {
	u64 count;			/* how many have begun */
	struct map by_id;		/* the hand-offs that an event may still name */
	struct handoff_list waiting;
	struct handoff_list lingering;	/* ended or cancelled a moment ago */
	struct handoff *passing;	/* the latest that ends with its first event */
	struct traced_request *spare;
};

/* Returns what @step, a HANDOFF, alone says of its hand-off. That has no request. */
struct handoff handoff_of_step(const struct kft_event *step);

/* The rest is for calls.c. */

/* Gives @call, which is about to become the top of @track, its request and its run. */
void requests_begin_call(struct calls *calls, struct track *track, struct call *call);

/* Call this when a call that began a request has ended. */
void requests_end_call(struct calls *calls, struct call *call);

/* Ends the runs of @track that began in @host, without their END. */
void requests_end_runs(struct calls *calls, struct track *track, const struct call *host);

/* Says whether the ENDs of the runs on @track may have been lost. */
void requests_set_doubt(struct track *track, bool doubt);

/* Returns the run on @track that @end, which is a HANDOFF_END, belongs to, or NULL. */
struct handoff *requests_find_run(const struct track *track, const struct kft_event *end);

/* Takes the current event, a HANDOFF. @track is NULL for a CANCEL. Returns its hand-off or NULL. */
struct handoff *requests_add(struct calls *calls, struct track *track);

/* Completes every request. All calls must have ended. */
void requests_finish(struct calls *calls);

#endif /* CALLS_REQUESTS_H */
