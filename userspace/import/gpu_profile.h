/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A GPU profile that has been read from its file. A profiler writes its events in any order, and
 * may write more than fit in memory. So they go to a temporary SQLite database, which sorts them
 * and joins each launch to its work. Any number of streams can then read them.
 */
#ifndef IMPORT_GPU_PROFILE_H
#define IMPORT_GPU_PROFILE_H

#include <sqlite3.h>
#include <stdint.h>

#include "base/intern.h"
#include "import/clock.h"
#include "trace/gpu.h"
#include "trace/source.h"

#define PROFILE_NAME_MAX	65000
#define PROFILE_THREADS_MAX	100000

/* Every time is smaller than this in size, so that sums of a few cannot overflow. */
#define PROFILE_TIME_LIMIT	(1LL << 62)

/* An earlier time, before September 2001, counts from a boot or from the profiler's start. */
#define WALL_CLOCK_MIN		1000000000000000000LL

/* The duration of a range that has no end. */
#define NEVER_ENDED		INT64_MIN

/* Rows with the same time come in this order. Importers give no ROW_END or ROW_EMPTY_END. */
enum row_type {
	ROW_END, ROW_RANGE, ROW_MARK, ROW_API, ROW_GPU, ROW_FAULT, ROW_EMPTY_END,
	ROW_IOCTL,		/* it is no event, and serves only to compare the clocks */
};

/* One event of a profile, with the profile's own times and ids. */
struct gpu_row {
	enum row_type type;
	s64 ns, duration_ns;
	u32 pid, tid;
	const char *name;
	size_t name_size;
	struct gpu_detail detail;
};

struct profile_thread {
	u32 pid, tid;
	u32 host_pid, host_tid;		/* its ids in the recording; at first the same */
	char comm[KFT_COMM_LEN];
	const struct map *recorded;	/* by marker_key(), its markers in the recording */
	struct anchors anchors;
};

struct gpu_profile {
	char *name;			/* the path, escaped for messages */
	s64 wall_ns;			/* the wall clock at the profile's time 0 */
	s64 first_ns, last_ns;		/* by the profile's time */
	bool states_span;		/* the file says when its profiler began and ended */
	struct ordered_map threads;	/* by thread_key() */

	/* These place it on a source's clock. */
	unsigned int index;
	s64 shift_ns;
	struct clock_map correction;
	struct time_span recorded;	/* the recording's own markers stand for those in here */

	/* Private to gpu_profile.c. */
	sqlite3 *db;
	sqlite3_stmt *insert;
	struct intern_table names;
	u64 backwards;
};

static inline u64 thread_key(u32 pid, u32 tid)
{
	return (u64)pid << 32 | tid;
}

/* Returns a key for a marker's name. "record --nvtx" may have cut it, or put a blank before it. */
static inline u32 marker_key(const char *name, size_t size)
{
	size_t blank = size && *name == ' ';

	return hash_bytes(name + blank, MIN(size - blank, 900));
}

/* Returns a row with no details. */
struct gpu_row gpu_row_new(enum row_type type);

struct gpu_profile *profile_new(const char *path);
void profile_free(struct gpu_profile *profile);

/* These importers fill a new profile. */
int nsys_import(struct gpu_profile *profile, const char *path);
int torch_import(struct gpu_profile *profile, const char *path);

/* For the importers. Each returns -1 or NULL after a message. */
int profile_add(struct gpu_profile *profile, const struct gpu_row *row);
int profile_add_span(struct gpu_profile *profile, s64 ns, s64 duration_ns);
int profile_state_span(struct gpu_profile *profile, s64 ns, s64 duration_ns);
struct profile_thread *profile_thread(struct gpu_profile *profile, u32 pid, u32 tid);

/* Sorts the rows. No more can be added after this. */
int profile_finish(struct gpu_profile *profile);

/* Passes each ended ROW_RANGE and each ROW_IOCTL to @visit, in time order. */
int profile_visit_anchors(struct gpu_profile *profile,
			  void (*visit)(void *context, const struct gpu_row *row),
			  void *context);

/* Converts a time of the profile to the source's clock. */
static inline u64 profile_time(const struct gpu_profile *profile, s64 ns)
{
	u64 shifted = (u64)ns + (u64)profile->shift_ns;

	return shifted + (u64)clock_correction(&profile->correction, (s64)shifted);
}

/* Merges the events into @source, which must be closed before the profile is freed. */
void profile_join(struct gpu_profile *profile, struct source *source);

#endif /* IMPORT_GPU_PROFILE_H */
