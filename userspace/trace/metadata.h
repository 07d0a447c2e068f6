/* SPDX-License-Identifier: GPL-2.0 */
/* The metadata in a recording's header and trailer: keys and values, each ended by a zero byte. */
#ifndef TRACE_METADATA_H
#define TRACE_METADATA_H

#include <sys/utsname.h>

#include "base/bytes.h"

/* The start of a key. The name of the kernel or of a loaded module follows it. */
#define METADATA_BUILD_ID	"build_id:"

/*
 * A trailer has this key for each thread and each nested pid namespace that it is in. The value is
 * "TID PID NSTID NSPID": the ids that events have, and those in that namespace.
 */
#define METADATA_NSPID		"nspid"
#define METADATA_NSPID_LOST	"nspid_lost"	/* at most so many of those keys are missing */

/* Begins a line of the key "functions" that names a rule whose module is not loaded yet. */
#define FUNCTIONS_PENDING	"# pending: "

void metadata_add(struct bytes *metadata, const char *key, const char *value);
void metadata_add_number(struct bytes *metadata, const char *key, u64 value);

/* Returns the first value of @key, or NULL. */
const char *metadata_get(const struct bytes *metadata, const char *key);

/* Returns the next value of @key, or NULL. *@offset starts at 0. */
const char *metadata_next(const struct bytes *metadata, const char *key, size_t *offset);

/* Returns the value of @key as a number, or 0 if there is none. */
u64 metadata_number(const struct bytes *metadata, const char *key);

/* Returns the build id that is stored for the kernel or module named @image, or NULL. */
const char *metadata_build_id(const struct bytes *metadata, const char *image);

/* Whether the filter of a recording had an extra of this @kind, such as "ustack". */
bool metadata_has_extra(const struct bytes *header, const char *kind);

/* Returns the number after @key in the text of the module's stats file, or 0. */
u64 stats_number(const char *stats, const char *key);

/* What tracing adds to one call, as "record" estimated it. @whole_ns is 0 if it is unknown. */
struct call_cost {
	u64 whole_ns;
	u64 inside_ns;		/* the part that falls inside the call's recorded duration */
};

/* Adds @cost to a @header, if it is known. */
void call_cost_add_metadata(struct bytes *header, const struct call_cost *cost);

/* Where, when and how a trace was made. */
struct trace_info {
	struct utsname machine;
	u64 start_ns;		/* by CLOCK_MONOTONIC; no event is earlier */
	s64 wall_offset_ns;	/* CLOCK_REALTIME less CLOCK_MONOTONIC */
	bool graph;		/* options/graph was on */
	bool sched, follow;	/* it was made with --sched, with --follow */
	struct call_cost cost;
};

/* Adds this machine's names and the current time to a @header. */
void trace_info_add_metadata(struct bytes *header);

/* Fills in @info from a @header. What that lacks is left empty. */
void trace_info_from_metadata(struct trace_info *info, const struct bytes *header);

#endif /* TRACE_METADATA_H */
