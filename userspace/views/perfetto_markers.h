/* SPDX-License-Identifier: GPL-2.0 */
/* Writes the markers of one recording into a timeline, and pairs the two ends of each range. */
#ifndef VIEWS_PERFETTO_MARKERS_H
#define VIEWS_PERFETTO_MARKERS_H

#include "views/perfetto_lanes.h"

/* With more open ranges than this, the oldest is taken to have no end. */
#define OPEN_RANGES_MAX	4096

/* The user sets @lanes, and zeroes the rest. */
struct markers {
	struct lanes *lanes;
	struct open_range *open[OPEN_RANGES_MAX];	/* the oldest first */
	size_t count;
	u64 gap_until_ns;	/* when the last gap ended; the user keeps this up to date */
};

/* This must see every marker, selected or not. A range is shown if its beginning is @wanted. */
void markers_add(struct markers *markers, const struct kft_event *event, bool wanted);

/* Writes the ranges that have no end. */
void markers_finish(struct markers *markers);

#endif /* VIEWS_PERFETTO_MARKERS_H */
