/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The errors that were found in a request. One that began in a worker or a completion shows up
 * again wherever it is passed on, as in the task that waited for it. That task can even return
 * before the worker's calls do. So a request's findings are held until it is complete, and those
 * that another one explains are then merged into it.
 */
#ifndef CALLS_FINDINGS_H
#define CALLS_FINDINGS_H

#include <sys/queue.h>

#include "calls/routes.h"
#include "calls/trail.h"

/* A merged finding takes the lowest of these. */
enum outcome {
	OUTCOME_FAILED,		/* the top-level call returned an error */
	OUTCOME_UNREPORTED,	/* it succeeded, but no call did after the error */
	OUTCOME_UNKNOWN,	/* the error reached a gap mark */
	OUTCOME_HANDLED,
};

/* One call in the chain from an outer call down to the origin of an error, or its converter. */
struct error_link {
	struct error_link *cause;	/* NULL in the last one */
	struct kept_event entry;
	struct kept_event exit;	/* unless the result is unrecorded */
	struct result result;
	const struct result *error;	/* the error that it gives its caller, or NULL */
	bool is_converter;	/* it only translated an error that it was given */
	bool passed;		/* a later call of its caller succeeded */
	bool converted;		/* a later call turned its error into @became */
	u32 became;
	bool has_gap;		/* events were lost, or tracing was changed, during the call */
	struct trail trail;
	struct log_excerpt log;	/* since its cause returned, or all if it may be the origin */
	u64 log_count;		/* that of its track's log when it returned */
};

struct finding {
	enum outcome outcome;
	bool selected;			/* the selection has its request */
	struct route *route;		/* to the caller of @chain; NULL at the top */
	struct error_link *chain;
	/* Without a chain, @route ends at a call in a run that was given this as an argument. */
	struct result status;

	/* Private to findings.c. */
	u64 ns;				/* when the error first showed */
	const struct result *first;	/* what it then was */
	struct finding *merged_into;
	bool is_kept;			/* only the upper part of its chain was merged */
};

/* The data of each request must begin with this. */
struct held_findings {
	struct finding **all;
	size_t count;

	TAILQ_ENTRY(held_findings) node;	/* while @all is set */
};

TAILQ_HEAD(holder_list, held_findings);

/* The user sets the first two. */
struct findings {
	struct source *source;
	void (*report)(struct findings *findings, const struct finding *finding);
	size_t held;			/* in all requests */
	struct holder_list holders;	/* the oldest first; valid unless @held is 0 */
};

/* Takes over the route and the chain of @finding, and reports it now or later. */
void findings_add(struct findings *findings, struct traced_request *request,
		  const struct finding *finding);

/* Merges and reports what is held for @request. */
void findings_settle(struct findings *findings, struct traced_request *request);

/* Returns the last link of the chain of @finding, or NULL if it has no chain. */
static inline const struct error_link *finding_last_link(const struct finding *finding)
{
	const struct error_link *link = finding->chain;

	while (link && link->cause)
		link = link->cause;
	return link;
}

/* Returns the run that @finding is in, or NULL. */
static inline const struct route *finding_run(const struct finding *finding)
{
	return finding->route ? finding->route->run : NULL;
}

#endif /* CALLS_FINDINGS_H */
