/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A critical path: the steps, one after another, that led from the entry of a request's root to
 * some moment in it. A long path is folded, so its memory is bounded and its sums stay exact.
 */
#ifndef CALLS_CRITICAL_PATH_H
#define CALLS_CRITICAL_PATH_H

#include "calls/funcs.h"
#include "calls/requests.h"

/* From this many steps on, a new one is added to an earlier one of its kind. */
#define STEPS_IN_ORDER	32

/* The kinds of step are those of enum time_kind, and these. */
enum {
	STEP_QUEUED = TIME_KINDS,
	STEP_DEVICE,		/* the wait of a link that has the device flag */
	STEP_UNKNOWN,		/* lost events hide where the time went */
	STEP_KINDS
};

/* A task, or an interrupt of it. */
struct context {
	u32 tid, pid, cpu;
	u32 level;
	char comm[KFT_COMM_LEN];
};

struct step {
	u8 kind;
	u8 via;			/* of a wait: enum kft_via */
	bool has_waker;
	bool is_spread;		/* steps in other contexts were folded into it */
	bool is_mixed;		/* unlike steps were folded into it, so only its kind holds */
	u64 ns;
	u64 count;		/* how many were folded into it, itself included */
	/* The function that ran or slept, or that ended the wait. It is NULL if unknown. */
	const struct func *func;
	const struct func *queuer;	/* of a wait; may be NULL */
	struct context context;		/* where @func ran */
	struct context waker;		/* of a sleep */
	char link[LINK_NAME_SIZE];	/* of a wait: as in struct handoff */
};

/* Starts zeroed, but for @until_ns. */
struct critical_path {
	u64 until_ns;		/* when the last step ends */
	struct step *steps;
	size_t count;
	bool spans_gap;		/* for its user: events were lost before @until_ns */
};

static inline bool step_is_wait(const struct step *step)
{
	return step->kind == STEP_QUEUED || step->kind == STEP_DEVICE;
}

const struct time_name *step_kind_name(unsigned int kind);

/* Appends @step, which lasts @ns and is of @kind. It leaves out an empty step, unless a wait. */
void critical_path_add(struct critical_path *path, const struct step *step, unsigned int kind,
		       u64 ns);

/* Replaces @to with a copy of @from. */
void critical_path_copy(struct critical_path *to, const struct critical_path *from);

/* Adds the time of each kind of step to @ns. */
void critical_path_sum(const struct critical_path *path, u64 ns[STEP_KINDS]);

void critical_path_free(struct critical_path *path);

#endif /* CALLS_CRITICAL_PATH_H */
