/* SPDX-License-Identifier: GPL-2.0 */
/* The tracks of one recording in a timeline: their numbers, their names and their clock. */
#ifndef VIEWS_PERFETTO_LANES_H
#define VIEWS_PERFETTO_LANES_H

#include "views/perfetto.h"

/* One thread at one interrupt level. */
struct lane {
	struct lane *next;
	struct lane_process *process;
	u64 key;
	u64 seen;		/* the lanes' @clock at its latest use */
	u32 users;		/* whoever keeps a pointer to it counts here */
	u32 id;			/* its "tid" */
	u32 tid, cpu;
	unsigned int level;
	char comm[KFT_COMM_LEN];	/* the latest */
	bool used;
	u64 reached_ns;		/* no further edge of a slice may be earlier */
};

/* The user sets @timeline and @source, and zeroes the rest. */
struct lanes {
	struct perfetto *timeline;
	struct source *source;
	struct lane *first, *last;
	struct lane *gaps;
	struct map by_key;
	struct map processes;
	u64 clock;
	size_t nr_kept;		/* by the last sweep */
};

/* All gaps share one lane, since they belong to no task. It may drop lanes that have no users. */
struct lane *lanes_get(struct lanes *lanes, const struct kft_event *event);

/* Opens the object of a trace event on @lane, with its @phase and the recording's time @ns. */
struct json *lanes_begin(struct lanes *lanes, struct lane *lane, char phase, u64 ns);

/* Names the lanes that were used, and frees all. */
void lanes_finish(struct lanes *lanes);

/* Writes @ns in microseconds, which are the unit of the Chrome trace format. */
static __always_inline void json_microseconds(struct json *json, const char *key, u64 ns)
{
	json_u64(json, key, ns / 1000);
	put_char(json->out, '.');
	put_three_digits(json->out, ns % 1000);
}

#endif /* VIEWS_PERFETTO_LANES_H */
