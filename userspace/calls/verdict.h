/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Decides whether a function's small negative results are errnos or plain numbers, from its type
 * and from the summary in trace/results.h. Every view asks here, so that they agree.
 */
#ifndef CALLS_VERDICT_H
#define CALLS_VERDICT_H

#include "trace/source.h"

/* In rising order of belief that they are errnos. */
enum verdict {
	VERDICT_NUMBER,		/* such as an order, a difference, or -1 for "none" */
	VERDICT_UNSURE,
	VERDICT_ERRNO,
};

/* Judges the function of @exit, whose result is in the range of errnos. */
enum verdict verdict_of(struct source *source, const struct kft_event *exit);

#endif /* CALLS_VERDICT_H */
