/* SPDX-License-Identifier: GPL-2.0 */
/* Writes one or more recordings as one timeline, in the Chrome trace JSON that Perfetto reads. */
#ifndef VIEWS_PERFETTO_H
#define VIEWS_PERFETTO_H

#include "base/json.h"
#include "calls/calls.h"

/* Set @json.out and @zero_ns, and zero the rest. */
struct perfetto {
	struct json json;
	u64 zero_ns;		/* source_wall_start_ns() of the earliest source */
	struct losses losses;
	u64 ranges;		/* how many marker ranges have been given an id */
	u32 sources;		/* how many sources have been added */
	u32 made_up;		/* how many pids and tids had to be invented */
};

/* Writes all that is left of @source. */
void perfetto_add(struct perfetto *timeline, struct source *source, struct selection *selection);

/* Ends the JSON, after at least one source. */
void perfetto_finish(struct perfetto *timeline);

#endif /* VIEWS_PERFETTO_H */
