/* SPDX-License-Identifier: GPL-2.0 */
/* Writes one or more recordings as one timeline, in either of the formats that Perfetto reads. */
#ifndef VIEWS_PERFETTO_H
#define VIEWS_PERFETTO_H

#include "base/json.h"
#include "calls/calls.h"

/* Chrome trace JSON, and Perfetto's own protocol buffers. */
extern const struct perfetto_format perfetto_json, perfetto_pftrace;

/* Set the first three fields, and zero the rest. */
struct perfetto {
	const struct perfetto_format *format;
	struct writer *out;
	u64 zero_ns;		/* source_wall_start_ns() of the earliest source */

	void *state;		/* the format's own, from the first source on */
	struct losses losses;
	u64 ranges;		/* how many marker ranges have been given an id */
	u64 arrows;		/* likewise */
	u32 sources;		/* how many sources have been added */
	u32 made_up;		/* how many pids and tids had to be invented */
};

/* Writes all that is left of @source. */
void perfetto_add(struct perfetto *timeline, struct source *source, struct selection *selection);

/* Ends the output, after at least one source. */
void perfetto_finish(struct perfetto *timeline);

#endif /* VIEWS_PERFETTO_H */
