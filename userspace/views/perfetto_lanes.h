/* SPDX-License-Identifier: GPL-2.0 */
/* A lane is one row of a timeline. This gives the lanes of a recording their ids and names. */
#ifndef VIEWS_PERFETTO_LANES_H
#define VIEWS_PERFETTO_LANES_H

#include "base/array.h"
#include "views/perfetto_format.h"

/* The rows that a thread can have beside its own. */
enum side { SIDE_STATES, SIDE_RANGES, NR_SIDES };

/* A thread at one interrupt level, a stream of a GPU, or an extra row beside one of those. */
struct lane {
	struct lane_process *process;
	struct row row;
	u64 seen;		/* the lanes' @clock at its latest use */
	u32 users;		/* how many pointers to it are kept; it stays while any is */
	u32 tid, cpu;
	u32 owner;		/* of a stream: the pid whose work it shows, or 0 */
	unsigned int level;
	char comm[KFT_COMM_LEN];	/* the latest name of its task */
	char *label;		/* its name, unless it is a thread's */
	bool used;
	u64 reached_ns;		/* no further edge of a slice may be earlier */
	u64 free_ns;		/* no further slice may begin earlier */
	struct lane *overlaps;	/* the next row for slices that do not fit on this one */
	struct lane *sides[NR_SIDES];

	u32 open_calls;		/* those that may become slices */
	struct api_call *api;	/* the innermost open one; see perfetto_gpu.h */
	struct thread *thread;	/* see perfetto_sched.h */
};

/* The user sets @timeline and @source, and zeroes the rest. */
struct lanes {
	struct perfetto *timeline;
	struct source *source;
	struct ordered_map all;
	struct map processes;
	u64 clock;		/* counts the lookups */
	size_t nr_new;		/* how many lanes were added since the last sweep */
};

/*
 * Returns the lane of the task and level of @event, and may drop idle lanes. Gaps belong to no task
 * and share one lane.
 */
struct lane *lanes_get(struct lanes *lanes, const struct kft_event *event);

/* Does the same for the stream of an EVENT_GPU, or for the device of an EVENT_FAULT. */
struct lane *lanes_get_gpu(struct lanes *lanes, const struct kft_event *event);

/* Returns the first of the extra rows beside @lane that has no slice from @ns on. */
struct lane *lanes_overlaps(struct lanes *lanes, struct lane *lane, u64 ns);

struct lane *lanes_side(struct lanes *lanes, struct lane *lane, enum side side);

/* Returns the row of @lane, which from now on is part of the output. */
struct row lanes_use(struct lanes *lanes, struct lane *lane);

/* Converts a time of the recording to one of the timeline. */
static inline u64 lanes_time(const struct lanes *lanes, u64 ns)
{
	return source_wall_start_ns(lanes->source) - lanes->timeline->zero_ns +
	       source_elapsed_ns(lanes->source, ns);
}

/*
 * Times and durations are rounded separately, and the clocks of CPUs differ a little. An importer
 * drops or misplaces a slice that sticks out of its parent or begins together with it. These two
 * return the time, from @ns on, at which a slice of @lane can begin or end without that.
 */
static inline u64 lane_begin_slice(struct lane *lane, u64 ns)
{
	lane->reached_ns = MAX(MAX(lane->reached_ns, lane->free_ns), ns);
	lane->free_ns = lane->reached_ns + 1;
	return lane->reached_ns;
}

static inline u64 lane_end_slice(const struct lanes *lanes, struct lane *lane, u64 ns)
{
	ns = MAX(lane->reached_ns, ns);
	lane->reached_ns = ns + lanes->timeline->format->margin_ns;
	return ns;
}

/* Makes @item a slice of @lane that holds no other. */
static inline void lane_place(const struct lanes *lanes, struct lane *lane, struct item *item,
			      u64 ns, u64 end_ns)
{
	item->shape = SHAPE_SLICE;
	item->ns = lane_begin_slice(lane, ns);
	item->end_ns = lane_end_slice(lanes, lane, end_ns);
}

/*
 * Begins to write @item, which has the recording's times, on @lane. Returns the object for its
 * arguments, whose members are named as in report --json.
 */
struct json *lanes_open(struct lanes *lanes, struct lane *lane, struct item *item);

static inline void lanes_close(struct lanes *lanes, const struct item *item)
{
	lanes->timeline->format->close(lanes->timeline, item);
}

/* Writes an item that has no arguments. */
void lanes_write(struct lanes *lanes, struct lane *lane, struct item *item);

/* Gives out the ids of @count new arrows. */
static inline struct arrows lanes_arrows(struct lanes *lanes, const char *name, u64 count)
{
	lanes->timeline->arrows += count;
	return (struct arrows){ name, lanes->timeline->arrows - count + 1, count, false };
}

/* Writes the names of the lanes that were used, and frees all lanes. */
void lanes_finish(struct lanes *lanes);

#endif /* VIEWS_PERFETTO_LANES_H */
