/* SPDX-License-Identifier: GPL-2.0 */
/* The text and the JSON of the events of trace/gpu.h, for their rows in event_kinds.c. */
#ifndef VIEWS_GPU_EVENT_H
#define VIEWS_GPU_EVENT_H

#include "base/json.h"
#include "trace/source.h"

void put_gpu_event(struct writer *out, struct source *source, const struct kft_event *event);
void json_gpu_event(struct json *json, struct source *source, const struct kft_event *event);

/* Adds the member "profiles" to a header, if the source has any. */
void json_profiles(struct json *json, const struct source *source);

/* These name a device, with its profile if there are several, since each numbers its own. */
void put_device(struct writer *out, const struct source *source, u64 number,
		const struct imported_profile *profile);
void json_device(struct json *json, const struct source *source, u64 number,
		 const struct imported_profile *profile);

#endif /* VIEWS_GPU_EVENT_H */
