/* SPDX-License-Identifier: GPL-2.0 */
/* Measures what tracing adds to one call on this machine. */
#ifndef RECORD_CALL_COST_H
#define RECORD_CALL_COST_H

#include "control/settings.h"
#include "trace/metadata.h"

#define COST_ROUNDS	16
#define COST_CALLS	64	/* in each round */

/* The times of whole rounds, in nanoseconds. */
struct cost_rounds {
	u64 traced[COST_ROUNDS];
	u64 untraced[COST_ROUNDS];
	u64 least_recorded;	/* the smallest sum of a round's durations; 0 without a graph */
};

/* Works out the cost from the best rounds. It is zero if they do not give a credible one. */
struct call_cost call_cost_of(const struct cost_rounds *rounds);

/*
 * Traces a system call of this process with the options of @wanted, and sets @cost, which stays
 * zero if it cannot be measured. Returns whether the settings and the rings may have changed.
 * The caller must then clear the rings, and apply or restore every setting.
 */
bool call_cost_measure(const struct settings *wanted, struct call_cost *cost);

#endif /* RECORD_CALL_COST_H */
