/* SPDX-License-Identifier: GPL-2.0 */
/* One run of "top": has the module count calls, and then restores its settings. */
#ifndef RECORD_COUNTER_H
#define RECORD_COUNTER_H

#include "record/session.h"
#include "record/tally.h"

struct count_plan {
	struct session session;
	u64 interval_ns;
	u64 iterations;		/* 0 for no limit */
	struct tally *tally;	/* to count by value, from events; else NULL */

	/*
	 * Gets the counts file each interval, and once more when the command ends. With @tally it
	 * gets NULL, once that has been flushed.
	 */
	int (*show)(struct count_plan *plan, char *counts, u64 ns);
	/* Waits for up to @ms, and returns whether the user has asked for the end. */
	bool (*pause)(struct count_plan *plan, int ms);
};

/* Returns the exit status. */
int counter_run(struct count_plan *plan);

#endif /* RECORD_COUNTER_H */
