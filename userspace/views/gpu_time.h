/* SPDX-License-Identifier: GPL-2.0 */
/* The GPU's part of "profile": the kernels, the devices' busy and idle time, and the longest gaps. */
#ifndef VIEWS_GPU_TIME_H
#define VIEWS_GPU_TIME_H

#include "views/breakdown.h"

/* Prints the kernels, copies, faults and devices of @time, and its @nr_gaps longest gaps. */
void gpu_time_write(const struct breakdown *table, const struct source *source,
		    struct gpu_time *time, size_t nr_gaps);

/* Adds the members for all of those but the kernels. */
void gpu_time_json(struct json *json, const struct breakdown *table, const struct source *source,
		   struct gpu_time *time);

#endif /* VIEWS_GPU_TIME_H */
