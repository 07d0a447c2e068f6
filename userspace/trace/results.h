/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A summary of what each function returned, and of what its callers returned next. A negative
 * result alone does not say whether it is an errno, so calls/verdict.h decides that from this.
 *
 * The summary needs no types, and no order between CPUs. So the recorder can keep it as blocks
 * arrive, and a reader has it before the first event. Its size follows the number of functions.
 */
#ifndef TRACE_RESULTS_H
#define TRACE_RESULTS_H

#include "base/bytes.h"
#include "base/map.h"
#include "kmod/lib/decode.h"

/* The key of the summary in a recording's trailer. */
#define METADATA_RESULTS	"results"

#define RELAYS_MAX	16

#define SEEN_ONE	0x1	/* 1 */
#define SEEN_MORE	0x2	/* a number above 1 */
#define SEEN_MINUS_ONE	0x4
#define SEEN_LESS	0x8	/* a number below -1 */

/* The results of one function, read as signed numbers of one size. */
struct seen {
	u64 flags;
	u64 negatives;
	u64 strays;		/* negatives that are no errno, or one that Linux hardly uses */
	u64 negative_bits;	/* bit N % 64 for each result -N, which counts the distinct ones */
	u64 stray_bits;
};

struct func_results {
	u64 func;
	u64 first_ns, last_ns;	/* in between, another module may have taken the address */
	u64 last;		/* the latest result */
	struct seen as_int, as_long;
	bool in_range;		/* a result was in the range of errnos; if not, it is not stored */
	bool dropped;		/* after such a result, a caller returned something else */
	u64 *relays;		/* the callers that returned the same */
	size_t nr_relays;

	/* A cache for calls/verdict.c, which is valid while @judged_at is the summary's version. */
	u64 judged_at;
	u8 verdict;
	bool dropped_later;	/* @dropped, or one of its relays is */
};

/* Starts zeroed. */
struct results {
	struct map funcs;	/* struct func_results, by address */
	struct awaited *awaited;
	u64 version;		/* grows when the summary has changed enough to judge again */
	bool complete;		/* it covers the whole trace, so a reader adds nothing */
};

void results_add_exit(struct results *results, const struct kft_event *exit);

static inline void results_add(struct results *results, const struct kft_event *event)
{
	if (event->type == KFT_REC_EXIT && !results->complete)
		results_add_exit(results, event);
}

void results_store(const struct results *results, struct bytes *trailer);

/* Fills an empty summary from a @trailer, and marks it complete, if that holds a sound one. */
void results_load(struct results *results, const struct bytes *trailer);

void results_free(struct results *results);

#endif /* TRACE_RESULTS_H */
