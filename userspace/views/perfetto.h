/* SPDX-License-Identifier: GPL-2.0 */
/* One timeline of one or more recordings, as Chrome trace JSON. */
#ifndef VIEWS_PERFETTO_H
#define VIEWS_PERFETTO_H

#include "base/writer.h"
#include "calls/paths.h"
#include "views/selection.h"

/* The user sets @out and @zero_ns, and zeroes the rest. */
struct perfetto {
	struct writer *out;
	u64 zero_ns;		/* perfetto_start() of the earliest source */
	struct paths losses;	/* only what totals_caveat() reads */
	u64 events, ranges;
	u32 sources;
	u32 made_up;		/* numbers of processes and threads */
};

/* By the wall clock. */
static inline u64 perfetto_start(const struct source *source)
{
	return source->origin.start_ns + (u64)source->origin.wall_offset_ns;
}

/* Writes all that is left of @source. */
void perfetto_add(struct perfetto *timeline, struct source *source, struct selection *selection);

/* Ends the JSON, after at least one source. */
void perfetto_finish(struct perfetto *timeline);

#endif /* VIEWS_PERFETTO_H */
