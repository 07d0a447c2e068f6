/* SPDX-License-Identifier: GPL-2.0 */
/* The sums behind one row of a profile: the calls of a function, or of one of its groups. */
#ifndef CALLS_SUMS_H
#define CALLS_SUMS_H

#include "base/histogram.h"
#include "calls/calls.h"
#include "trace/counters.h"

/* With --sched, the parts of a row's total and self time. */
struct split_sums {
	u64 calls;		/* those whose time could be split */
	struct time_split total, self;
};

/* struct func has these fields too, under their own names. */
#define CALL_SUMS									\
	u64 calls;		/* 0 for a function that is known only as a caller */	\
	u64 total_ns;		/* a call inside another of the same row adds nothing */	\
	u64 self_ns;									\
	u64 tracer_ns;		/* the estimated part of @total_ns that tracing took */	\
	u64 open_calls;		/* see calls/open_calls.h */				\
	u64 open_ns;		/* their ages, which add up as @total_ns does */	\
	struct histogram durations;	/* of the calls that returned */		\
	struct split_sums *splits;	/* NULL without --sched */			\
	struct counter_sums counters	/* these add up as @total_ns does */

/* Starts zeroed. */
struct call_sums {
	CALL_SUMS;
};

/* What one call adds to the sums. */
struct counted_call {
	struct call_times times;
	const struct kft_event *exit;	/* NULL unless it has a duration */
	u64 tracer_ns;
	u64 open_ns;			/* its age, or 0 unless it is open */
	bool sched;			/* the fields below are set */
	bool is_split;			/* otherwise @total is only that of its callees */
	struct time_split total, self;
};

/* Adds the figures of @call that leave its callees out, or that count each call. */
void sums_add_call(struct call_sums *sums, const struct counted_call *call);

/* Adds its totals, which include its callees. This is not for a call inside another of @sums. */
void sums_add_totals(struct call_sums *sums, const struct counted_call *call);

/* Adds what sums_add_totals() has put into @other. */
void sums_merge_totals(struct call_sums *sums, const struct call_sums *other);

static inline u64 sums_split_calls(const struct call_sums *sums)
{
	return sums->splits ? sums->splits->calls : 0;
}

void sums_free(struct call_sums *sums);

/* Does sums_free(), and frees the allocation that begins with @sums. */
void sums_delete(void *sums);

#endif /* CALLS_SUMS_H */
