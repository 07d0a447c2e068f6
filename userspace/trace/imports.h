/* SPDX-License-Identifier: GPL-2.0 */
/* What a source knows about the GPU profiles that are merged into it. */
#ifndef TRACE_IMPORTS_H
#define TRACE_IMPORTS_H

#include "base/array.h"

/* A stretch of time by the source's clock, with both ends included. */
struct time_span {
	u64 first_ns, last_ns;
};

/* How well the clock of a profile agrees with that of the recording. */
struct clock_fit {
	u64 compared;		/* the ioctls and ranges that both files should have */
	u64 matched;		/* how many of them were found in both; if 0, the rest is unknown */
	s64 offset_ns;		/* what is added to the wall clock's placement, at the start */
	s64 drift_ns;		/* how much more is added by the end */
	u64 error_ns;		/* how far from the truth the matches allow that to be */
};

struct imported_profile {
	const char *path;
	struct time_span span;	/* when the profiler was running */
	bool may_be_longer;	/* the file does not say that, so @span is only its events' */
	struct clock_fit fit;
};

struct imports {
	const char *recording;		/* its path, or NULL if there are only profiles */
	struct time_span recorded;
	struct time_span whole;		/* of all the files together */
	bool has_wall_clock;
	struct imported_profile *profiles;
	size_t count;
};

#endif /* TRACE_IMPORTS_H */
