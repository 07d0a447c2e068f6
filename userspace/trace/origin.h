/* SPDX-License-Identifier: GPL-2.0 */
/* Where, when and how a trace was made. */
#ifndef TRACE_ORIGIN_H
#define TRACE_ORIGIN_H

#include <sys/utsname.h>

#include "base/bytes.h"

struct origin {
	struct utsname machine;
	u64 start_ns;		/* CLOCK_MONOTONIC; no event is earlier */
	s64 wall_offset_ns;	/* CLOCK_REALTIME less CLOCK_MONOTONIC */
	bool graph;		/* options/graph was on */
};

/* Adds the facts of this machine and this moment to a header. */
void origin_add_metadata(struct bytes *header);

/* What the header lacks is left empty. */
void origin_from_metadata(struct origin *origin, const struct bytes *header);

#endif /* TRACE_ORIGIN_H */
