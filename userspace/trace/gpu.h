/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The events that come from a GPU profile, beside those of the rings. Each stands at the time at
 * which it began, and has a @duration_ns, its name as @text, and a struct gpu_detail as @body.
 * A profile's ranges and marks become ordinary markers. Ranges of one thread may overlap without
 * nesting, so the two markers of a range have the same @count, which tells it from the others.
 */
#ifndef TRACE_GPU_H
#define TRACE_GPU_H

#include "kmod/lib/decode.h"

/* Types of event that no ring has. An event's @pid or @tid is 0 where the profile lacks it. */
enum {
	EVENT_GPU = 64,		/* work on a GPU; its task is the one that launched it */
	EVENT_API,		/* a call of CUDA or HIP, by its task */
	EVENT_FAULT,		/* a fault on unified memory */
};

/* The @cpu of every event of a profile, its markers included. */
#define CPU_UNKNOWN	(~0U)

/* The @comm of a thread whose name the profile lacks. */
#define UNKNOWN_COMM	"<...>"

#define GPU_UNKNOWN	(~0ULL)

enum gpu_kind { GPU_KERNEL, GPU_MEMCPY, GPU_MEMSET, GPU_KINDS };

/* A field that the event's type or its profile lacks is GPU_UNKNOWN. */
struct gpu_detail {
	u64 kind;		/* of EVENT_GPU: an enum gpu_kind */
	u64 device;		/* a fault without one was taken by a CPU */
	u64 stream;
	u64 bytes;
	u64 correlation;	/* the profiler's number for a call and the work that it launched */
	u64 launch_ns;		/* of EVENT_GPU: when that call began */
	u64 launched;		/* of EVENT_API: how many EVENT_GPU it launched, which may be 0 */
	u64 address;		/* of a fault */
	u64 faults;		/* how many faults the event stands for */
	u64 profile;		/* which of the source's profiles it is from, counting from 0 */
};

static inline bool event_is_imported(const struct kft_event *event)
{
	return event->cpu == CPU_UNKNOWN;
}

static inline struct gpu_detail event_gpu_detail(const struct kft_event *event)
{
	struct gpu_detail detail;

	memcpy(&detail, event->body, sizeof(detail));
	return detail;
}

static inline const char *gpu_kind_name(enum gpu_kind kind)
{
	return kind == GPU_KERNEL ? "kernel" : kind == GPU_MEMCPY ? "memcpy" : "memset";
}

#endif /* TRACE_GPU_H */
