// SPDX-License-Identifier: GPL-2.0
#include "base/message.h"
#include "views/gpu_event.h"
#include "views/totals.h"

void put_gpu_event(struct writer *out, struct source *source, const struct kft_event *event)
{
	struct gpu_detail detail = event_gpu_detail(event);
	char time[NUMBER_MAX];

	if (detail.device != GPU_UNKNOWN)
		writer_printf(out, "GPU %llu", detail.device);
	if (detail.stream != GPU_UNKNOWN)
		writer_printf(out, " stream %llu", detail.stream);
	if (detail.device != GPU_UNKNOWN)
		put_string(out, ", ");
	/* The name is last, since a kernel's can be longer than a line. */
	if (event->type != EVENT_FAULT || event->duration_ns)
		writer_printf(out, "%s: ", duration_text(event->duration_ns, time));
	put_escaped(out, event->text, event->text_size, 0);
	if (detail.bytes != GPU_UNKNOWN)
		writer_printf(out, ", %llu byte%s", detail.bytes, plural(detail.bytes));
	if (detail.address != GPU_UNKNOWN)
		writer_printf(out, " at 0x%llx", detail.address);
	if (detail.faults != GPU_UNKNOWN && detail.faults != 1)
		writer_printf(out, ", %llu times", detail.faults);
}

void put_device(struct writer *out, const struct source *source, u64 number,
		const struct imported_profile *profile)
{
	writer_printf(out, "GPU %llu", number);
	if (source->imports->count > 1)
		writer_printf(out, " of %s", shown(profile->path));
}

void json_device(struct json *json, const struct source *source, u64 number,
		 const struct imported_profile *profile)
{
	json_u64(json, "device", number);
	if (source->imports->count > 1)
		json_string(json, "file", profile->path);
}

static void json_detail(struct json *json, const char *key, u64 value)
{
	json_u64_or_null(json, key, value != GPU_UNKNOWN, value);
}

void json_gpu_event(struct json *json, struct source *source, const struct kft_event *event)
{
	struct gpu_detail detail = event_gpu_detail(event);

	if (event->type == EVENT_GPU)
		json_string(json, "kind", gpu_kind_name((enum gpu_kind)detail.kind));
	else if (event->type == EVENT_FAULT)
		json_string(json, "kind", detail.device == GPU_UNKNOWN ? "cpu" : "gpu");
	json_text(json, "name", event->text, event->text_size, "");
	json_u64(json, "duration_ns", event->duration_ns);
	if (event->type != EVENT_API)
		json_detail(json, "device", detail.device);
	if (event->type == EVENT_FAULT) {
		if (detail.address == GPU_UNKNOWN)
			json_null(json, "address");
		else
			json_hex(json, "address", detail.address);
		json_detail(json, "count", detail.faults);
		return;
	}
	json_detail(json, "correlation", detail.correlation);
	if (event->type == EVENT_API) {
		json_detail(json, "launched", detail.launched);
		return;
	}
	json_detail(json, "stream", detail.stream);
	json_detail(json, "bytes", detail.bytes);
	json_u64_or_null(json, "launch_ts", detail.launch_ns != GPU_UNKNOWN,
			 source_elapsed_ns(source, detail.launch_ns));
}

void json_profiles(struct json *json, const struct source *source)
{
	if (!source->imports)
		return;
	json_array(json, "profiles");
	for (size_t i = 0; i < source->imports->count; i++) {
		const struct imported_profile *profile = &source->imports->profiles[i];
		const struct clock_fit *fit = &profile->fit;

		json_object(json, NULL);
		json_string(json, "file", profile->path);
		json_u64(json, "ts", source_elapsed_ns(source, profile->span.first_ns));
		json_u64(json, "until_ts", source_elapsed_ns(source, profile->span.last_ns));
		json_u64(json, "matched", fit->matched);
		json_number(json, "offset_ns", "%lld", (long long)fit->offset_ns);
		json_number(json, "drift_ns", "%lld", (long long)fit->drift_ns);
		json_u64_or_null(json, "error_ns", fit->matched, fit->error_ns);
		json_end_object(json);
	}
	json_end_array(json);
}
