/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Divides the time of a range on each of its process's GPUs into busy and idle, and says what ran
 * during the idle part. A GPU is busy while at least one kernel runs on it.
 *
 * This is one sweep through time. Between two moments at which something begins or ends, the set of
 * things that run is constant, and that stretch is added to every open range.
 */
#ifndef CALLS_GPU_TIME_H
#define CALLS_GPU_TIME_H

#include "calls/range_stats.h"

#define LONGEST_GAPS	5

/* What may run while a GPU is idle. These overlap: a CUDA call holds the driver calls it makes. */
enum idle_cause { IDLE_DRIVER, IDLE_API, IDLE_COPY, IDLE_CAUSES };

struct gpu_device {
	u64 number;
	const struct imported_profile *profile;	/* outside its span, nothing is known */
	u64 busy_until_ns;
};

/* The count of each statistic is of the calls or copies that began in the idle time. */
struct idle_time {
	u64 ns;
	struct range_stats causes[IDLE_CAUSES];
	u64 unseen_ns;			/* the part in which none of them ran */
};

struct idle_gap {
	const struct gpu_device *device;
	u64 start_ns;
	u64 calls_from_ns;		/* or when its first driver call began, if earlier */
	u64 iteration;
	struct idle_time idle;
};

struct device_time {
	const struct gpu_device *device;
	u64 ranges;			/* how many ranges are added up in it */
	u64 busy_ns, nr_gaps;
	struct idle_time idle;
	struct idle_gap gap;		/* the one that is going on, if its time is not 0 */
};

/* The figures of one range, or the sum of several. */
struct gpu_time {
	struct range_stats kernels, copies;
	struct device_time *devices;
	size_t nr_devices;
	u64 all_idle_ns;		/* when none of the devices was busy */
	u64 launched_earlier;		/* kernels whose launch was before the range */
	u64 cpu_faults, gpu_faults;
	struct idle_gap longest[LONGEST_GAPS];
	size_t nr_longest;

	/* While the range is open. */
	struct gpu_time *next_open;
	u64 start_ns;
	u32 pid;			/* whose work counts; 0 for everybody's */
};

struct running;

/* Starts zeroed. */
struct gpu_sweep {
	struct gpu_time *open;
	u64 now_ns;
	struct running *running;
	size_t nr_running;
	struct ordered_map devices;	/* by profile and number */
	struct map users;		/* keyed by a device and a pid that uses it */
	void *names;			/* for range_item_named() */
	u64 kernels_outside;		/* those that began in no range of their process */
};

/* Every event of the source must pass through this in a first pass, which finds the devices. */
void gpu_sweep_learn(struct gpu_sweep *sweep, const struct source *source,
		     const struct kft_event *event);

/* Takes an event of trace/gpu.h, and passes over any other. */
void gpu_sweep_add(struct gpu_sweep *sweep, const struct kft_event *event);

/* Call these when the first of a function's calls begins, and when the last has ended. */
void gpu_sweep_enter(struct gpu_sweep *sweep, const struct range_item *func, u64 ns);
void gpu_sweep_leave(struct gpu_sweep *sweep, const struct range_item *func, u64 ns);

/* Counts a call of @func that begins at @ns. */
void gpu_sweep_count(struct gpu_sweep *sweep, const struct range_item *func, u64 ns);

void gpu_sweep_free(struct gpu_sweep *sweep);

/*
 * Opens a range of process @pid. If that process uses no GPU, all work counts. Returns NULL if
 * there is no work on any GPU.
 */
struct gpu_time *gpu_time_begin(struct gpu_sweep *sweep, u32 pid, u64 ns);

/* Closes the range, unless it is closed already or is NULL. */
void gpu_time_end(struct gpu_sweep *sweep, struct gpu_time *time, u64 ns);

/* Adds @time, which is that of iteration @number, to @sum. It takes the longest gaps from @time. */
void gpu_time_add(struct gpu_time *sum, struct gpu_time *time, u64 number);

void gpu_time_free(struct gpu_time *time);

#endif /* CALLS_GPU_TIME_H */
