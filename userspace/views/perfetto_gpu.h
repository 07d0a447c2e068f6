/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Writes the events of GPU profiles into a timeline, with an arrow for each launch.
 *
 * A call of CUDA holds the driver's calls on its thread's lane. The two come from different clocks,
 * so it is written only once it is over and is known to nest. Otherwise it goes to an extra row.
 */
#ifndef VIEWS_PERFETTO_GPU_H
#define VIEWS_PERFETTO_GPU_H

#include "views/perfetto_lanes.h"

/* The user sets @lanes, and zeroes the rest. */
struct gpu_lanes {
	struct lanes *lanes;
	struct map launches;	/* those of which the call or some work is still to come */
};

/* This must see each EVENT_GPU, EVENT_API and EVENT_FAULT, whether or not it is @wanted. */
void gpu_lanes_add(struct gpu_lanes *gpu, const struct kft_event *event, bool wanted);

/* Writes the calls of CUDA on @lane that end before @ns. Call this before each edge of a slice. */
void gpu_lanes_end_calls(struct gpu_lanes *gpu, struct lane *lane, u64 ns);

/* Writes the calls of CUDA that are left. All the driver's calls must have ended. */
void gpu_lanes_finish(struct gpu_lanes *gpu);

#endif /* VIEWS_PERFETTO_GPU_H */
