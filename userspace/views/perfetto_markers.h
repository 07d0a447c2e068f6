/* SPDX-License-Identifier: GPL-2.0 */
/* The markers of one recording in a timeline. */
#ifndef VIEWS_PERFETTO_MARKERS_H
#define VIEWS_PERFETTO_MARKERS_H

#include "views/perfetto_lanes.h"

/* Past so many open ranges, the oldest is taken to have no end. */
#define OPEN_RANGES_MAX	4096

/* The user sets @lanes, and zeroes the rest. */
struct markers {
	struct lanes *lanes;
	struct open_range *open[OPEN_RANGES_MAX];	/* the oldest first */
	size_t count;
	u64 gap_until_ns;	/* the user's to keep up: when the last gap was over */
};

/* Must see every marker. A range is shown if its beginning is @wanted. */
void markers_add(struct markers *markers, const struct kft_event *event, bool wanted);

/* Writes the ranges that have no end. */
void markers_finish(struct markers *markers);

#endif /* VIEWS_PERFETTO_MARKERS_H */
