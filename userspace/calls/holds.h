/* SPDX-License-Identifier: GPL-2.0 */
/* The values that are held at one moment, for calls/pairs.h, and the calls that took them. */
#ifndef CALLS_HOLDS_H
#define CALLS_HOLDS_H

#include "trace/event.h"
#include "trace/recorded_value.h"

/* A call that was open around a take or a release. It is shared by all that happened inside it. */
struct traced_caller {
	struct kept_event entry;
	struct traced_caller *parent;
	bool parent_unknown;
	size_t users;
};

/* Drops one use of @caller, which may be NULL. */
void traced_caller_put(struct traced_caller *caller);

/* One call that took a value, or that released one. */
struct hold {
	struct kept_event entry;
	struct traced_caller *caller;	/* NULL for an outermost call, and without a call graph */
	bool parent_unknown;
	bool selected;
	u8 doubts;			/* 1 << enum pair_doubt */
	u64 number;			/* of the call, or 0 without a call graph */
	u64 begin_ns;			/* when it returned, or if that is unknown, began */
	struct held_value *of;
	struct hold *early;		/* a release that came before this call had returned */

	/* Private to holds.c. */
	struct hold_list *list;
	struct hold *older, *newer;
	struct hold *older_of_task;
};

struct hold_list {
	struct hold *oldest, *newest;
};

struct held_value {
	struct recorded_value *value;
	struct hold_list held;
	struct hold_list waiting;	/* calls that have not returned, as for a contended lock */

	/* Private to holds.c. */
	struct held_value *next;	/* with the same hash */
	u64 hash;
	u32 serial;
	size_t users;
};

/* Starts zeroed, and holds no memory after holds_free(). */
struct holds {
	struct map by_hash;		/* struct held_value */
	struct map by_task;		/* the newest hold of each value by each task */
	u32 serial;
};

/* Returns what is known of @value, or NULL if no hold has it. */
struct held_value *holds_find(const struct holds *holds, const struct recorded_value *value);

/* Returns a hold of @value by the call with @entry. It is in no list yet. */
struct hold *hold_new(struct holds *holds, const struct recorded_value *value,
		      const struct kft_event *entry);

/* Moves @hold to the end of @list, which is one of its value's, or to none if that is NULL. */
void hold_move(struct holds *holds, struct hold *hold, struct hold_list *list);

/* Frees @hold, which may be NULL, with its early release. */
void hold_free(struct holds *holds, struct hold *hold);

/* Returns the newest hold in @of->held by the task of @event, or NULL. */
struct hold *holds_of_task(const struct holds *holds, const struct held_value *of,
			   const struct kft_event *event);

/* Returns all that is in the lists @held, in an array that the caller frees. */
struct hold **holds_list(const struct holds *holds, size_t *count);

/* Every hold must have been freed. */
void holds_free(struct holds *holds);

#endif /* CALLS_HOLDS_H */
