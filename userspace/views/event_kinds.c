// SPDX-License-Identifier: GPL-2.0
#include "views/event_kinds.h"
#include "views/gpu_event.h"
#include "views/tracepoint.h"

static const struct event_kind kinds[] = {
	[KFT_REC_TRACEPOINT] = { "event", put_tracepoint_or_log, json_tracepoint_or_log },
	[KFT_REC_LOG] = { "log", put_tracepoint_or_log, json_tracepoint_or_log },
	[EVENT_GPU] = { "gpu", put_gpu_event, json_gpu_event },
	[EVENT_API] = { "api", put_gpu_event, json_gpu_event },
	[EVENT_FAULT] = { "fault", put_gpu_event, json_gpu_event },
};

const struct event_kind *event_kind_of(const struct kft_event *event)
{
	return event->type < ARRAY_SIZE(kinds) && kinds[event->type].json_type ?
	       &kinds[event->type] : NULL;
}
