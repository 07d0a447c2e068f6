/* SPDX-License-Identifier: GPL-2.0 */
/* A lane is one row of a timeline. This gives the lanes of a recording their ids and names. */
#ifndef VIEWS_PERFETTO_LANES_H
#define VIEWS_PERFETTO_LANES_H

#include "views/perfetto.h"

/* One thread at one interrupt level. */
struct lane {
	struct lane_process *process;
	u64 seen;		/* the lanes' @clock at its latest use */
	u32 users;		/* how many pointers to it are kept; it stays while any is */
	u32 id;			/* its "tid" in the output */
	u32 tid, cpu;
	unsigned int level;
	char comm[KFT_COMM_LEN];	/* the latest name of its task */
	bool used;
	u64 reached_ns;		/* no further edge of a slice may be earlier */
};

/* The user sets @timeline and @source, and zeroes the rest. */
struct lanes {
	struct perfetto *timeline;
	struct source *source;
	struct ordered_map all;
	struct lane *gaps;
	struct map processes;
	u64 clock;		/* counts the calls of lanes_get() */
	size_t nr_new;		/* how many lanes were added since the last sweep */
};

/*
 * Returns the lane of @event, and may drop idle lanes. Gaps belong to no task and share one lane.
 */
struct lane *lanes_get(struct lanes *lanes, const struct kft_event *event);

/* Opens the object of a trace event on @lane, with its @phase and the recording's time @ns. */
struct json *lanes_begin(struct lanes *lanes, struct lane *lane, char phase, u64 ns);

/* Does the same for an instant that is drawn on its lane alone. */
static inline struct json *lanes_begin_instant(struct lanes *lanes, struct lane *lane, u64 ns)
{
	json_plain(lanes_begin(lanes, lane, 'i', ns), "s", "t", 1);
	return &lanes->timeline->json;
}

/* Writes the names of the lanes that were used, and frees all lanes. */
void lanes_finish(struct lanes *lanes);

/* Writes @ns in microseconds, which are the unit of the Chrome trace format. */
static __always_inline void json_microseconds(struct json *json, const char *key, u64 ns)
{
	json_u64(json, key, ns / 1000);
	put_char(json->out, '.');
	put_three_digits(json->out, ns % 1000);
}

#endif /* VIEWS_PERFETTO_LANES_H */
