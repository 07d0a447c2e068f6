/* SPDX-License-Identifier: GPL-2.0 */
/* Where, when and how a trace was made. */
#ifndef TRACE_ORIGIN_H
#define TRACE_ORIGIN_H

#include <sys/utsname.h>

#include "base/bytes.h"

struct trace_info {
	struct utsname machine;
	u64 start_ns;		/* CLOCK_MONOTONIC; no event is earlier */
	s64 wall_offset_ns;	/* CLOCK_REALTIME less CLOCK_MONOTONIC */
	bool graph;		/* options/graph was on */
};

/* Adds the facts of this machine and this moment to a header. */
void trace_info_add_metadata(struct bytes *header);

/* What the header lacks is left empty. */
void trace_info_from_metadata(struct trace_info *info, const struct bytes *header);

#endif /* TRACE_ORIGIN_H */
