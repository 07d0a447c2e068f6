/* SPDX-License-Identifier: GPL-2.0 */
/* What a recording offers for matching a profile to it: its span, its tasks and their anchors. */
#ifndef IMPORT_SURVEY_H
#define IMPORT_SURVEY_H

#include "import/clock.h"
#include "trace/source.h"

/* The most anchors that are taken from one file. They are its first in the time that both cover. */
#define ANCHORS_MAX	250000

struct surveyed_task {
	u32 pid, tid;
	char comm[KFT_COMM_LEN];
	struct anchors anchors;
	struct map markers;		/* its marks and whole ranges, by marker_key() */
	struct anchors open;		/* its ranges that have begun and not ended */
};

/* A thread's ids in a nested pid namespace, beside those in the recording. */
struct nested_id {
	u32 tid, pid, nested_tid, nested_pid;
};

struct survey {
	struct time_span span;
	struct ordered_map tasks;	/* by pid << 32 | tid */
	struct map markers;		/* those of all tasks together */
	struct nested_id *ids;		/* sorted by @nested_pid, @pid and @nested_tid */
	size_t nr_ids;
	u64 ids_lost;
	size_t nr_anchors;
};

/* Reads all of @source into a zeroed @survey. Anchors are wanted only around @wanted. */
void survey_read(struct survey *survey, struct source *source, struct time_span wanted);

/* Returns the index of the first of the ids that is not below these three. */
size_t survey_find_id(const struct survey *survey, u32 nested_pid, u32 pid, u32 nested_tid);

void survey_free(struct survey *survey);

#endif /* IMPORT_SURVEY_H */
