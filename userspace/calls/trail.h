/* SPDX-License-Identifier: GPL-2.0 */
/* What a call did last before it returned: the calls that it made, and what it logged. */
#ifndef CALLS_TRAIL_H
#define CALLS_TRAIL_H

#include "calls/calls.h"
#include "calls/conventions.h"

#define TRAIL_CALLS	8
#define LOG_LINES_MAX	8

struct trail_call {
	u64 func;
	u64 return_address;	/* 0 for a tail call */
	u64 result;
	u64 result_size;	/* 0 if the result is unknown */
};

struct trail {
	u64 count;		/* of all its calls */
	struct trail_call calls[TRAIL_CALLS];
};

/* Adds a callee that has ended with @result. */
static inline void trail_add(struct trail *trail, const struct kft_event *entry,
			     const struct result *result)
{
	trail->calls[trail->count++ % TRAIL_CALLS] = (struct trail_call){
		entry->func, entry->call & KFT_CALL_TAIL ? 0 : entry->caller,
		result->number, result->size,
	};
}

/* Returns the call that has @later ones after it. That must be below TRAIL_CALLS and the count. */
static inline const struct trail_call *trail_call(const struct trail *trail, u64 later)
{
	return &trail->calls[(trail->count - 1 - later) % TRAIL_CALLS];
}

/* The last lines that were logged inside the open calls of a track. It starts zeroed. */
struct recent_log {
	u64 count;		/* of all lines */
	struct bytes *lines;	/* line N is at N % LOG_LINES_MAX; NULL until there is one */
};

/* Some of those lines, the oldest first. They are untrusted. */
struct log_excerpt {
	struct bytes *lines;
	size_t count;
	u64 omitted;		/* how many came before them */
};

void recent_log_add(struct recent_log *log, const struct kft_event *line);
void recent_log_free(struct recent_log *log);

/* Copies the lines that were added since @log had the count @since. */
struct log_excerpt recent_log_since(const struct recent_log *log, u64 since);
void log_excerpt_free(struct log_excerpt *excerpt);

#endif /* CALLS_TRAIL_H */
