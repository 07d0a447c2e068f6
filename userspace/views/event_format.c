// SPDX-License-Identifier: GPL-2.0
#include "base/clock.h"
#include "trace/event.h"
#include "views/event_format.h"

const char *gap_cause_name(unsigned int causes)
{
	switch (causes & -causes) {
	case KFT_GAP_OVERWRITTEN:
		return "overwritten";
	case GAP_CUT:
		return "cut";
	case GAP_DAMAGED:
		return "damaged";
	default:
		return kft_cause_name((unsigned int)__builtin_ctz(causes));
	}
}

void json_causes(struct json *json, const struct kft_event *gap)
{
	json_array(json, "causes");
	for (unsigned int causes = gap->causes; causes; causes &= causes - 1)
		json_string(json, NULL, gap_cause_name(causes));
	json_end_array(json);
}

void json_task(struct json *json, const struct kft_event *event, const char *comm)
{
	bool imported = event_is_imported(event);

	json_u64_or_null(json, "pid", event->pid || !imported, event->pid);
	json_u64_or_null(json, "tid", event->tid || !imported, event->tid);
	json_string(json, "comm", imported && !strcmp(comm, UNKNOWN_COMM) ? NULL : comm);
}

void json_stack_flags(struct json *json, u16 flags)
{
	json_flag(json, "stack_shed", flags & KFT_STACK_SHED);
	json_flag(json, "stack_cut", flags & KFT_STACK_CUT);
}

void json_date(struct json *json, const char *key, u64 wall_ns)
{
	time_t seconds = (time_t)(wall_ns / NS_PER_SECOND);
	char date[32], fraction[16];
	struct tm tm;

	snprintf(fraction, sizeof(fraction), ".%09lluZ", wall_ns % NS_PER_SECOND);
	json_text(json, key, date, strftime(date, sizeof(date), "%FT%T", gmtime_r(&seconds, &tm)),
		  fraction);
}
