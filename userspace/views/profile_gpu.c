// SPDX-License-Identifier: GPL-2.0
/* What plain "profile" adds for GPU profiles: the totals of kernels, copies and CUDA calls. */
#include "base/message.h"
#include "base/number.h"
#include "views/breakdown.h"
#include "views/gpu_event.h"
#include "views/profile.h"

enum { KERNELS, COPIES, API_CALLS, KINDS };

static const struct {
	const char *key;
	struct stats_form form;
} kinds[KINDS] = {
	[KERNELS] = { "kernels", { "kernels", "launches", 0, 0, true, KERNEL_NAME_SHOWN } },
	[COPIES] = { "copies", { "copies", "count", 0, 0, true, 0 } },
	[API_CALLS] = { "api_calls", { "CUDA calls", "calls", 0, 0, true, 0 } },
};

struct busy_device {
	u64 key;		/* its profile, then its number */
	const struct imported_profile *profile;
	u64 busy_ns, until_ns;
};

struct gpu_totals {
	const struct source *source;
	struct range_stats stats[KINDS];
	void *names;
	struct busy_device *devices;	/* in the order of their keys */
	size_t nr_devices;
	u64 first_ns, last_ns;
};

static void add_busy(struct gpu_totals *totals, const struct kft_event *event, u64 key)
{
	u64 end_ns = event->ns + event->duration_ns;
	struct busy_device *device;
	size_t at;

	array_bisect(at, totals->nr_devices, totals->devices[at].key < key);
	if (at == totals->nr_devices || totals->devices[at].key != key) {
		totals->devices = grow(totals->devices, totals->nr_devices, sizeof(*device));
		memmove(totals->devices + at + 1, totals->devices + at,
			(totals->nr_devices++ - at) * sizeof(*device));
		totals->devices[at] = (struct busy_device){
			.key = key, .profile = &totals->source->imports->profiles[key >> 32],
		};
	}
	device = &totals->devices[at];
	device->busy_ns += sub_or_zero(end_ns, MAX(event->ns, device->until_ns));
	device->until_ns = MAX(device->until_ns, end_ns);
}

static void add_event(struct gpu_totals *totals, const struct kft_event *event)
{
	struct gpu_detail detail = event_gpu_detail(event);
	int kind = event->type == EVENT_API ? API_CALLS : detail.kind == GPU_KERNEL ? KERNELS :
		COPIES;

	range_stats_count(&totals->stats[kind],
			  range_item_named(&totals->names, event->text, event->text_size),
			  event->duration_ns, event->duration_ns);
	totals->first_ns = MIN(totals->first_ns, event->ns);
	totals->last_ns = MAX(totals->last_ns, event->ns + event->duration_ns);
	if (kind == KERNELS)
		add_busy(totals, event, detail.profile << 32 | (u32)detail.device);
}

static void write_json(const struct breakdown *table, struct gpu_totals *totals)
{
	struct json json = { .out = table->out };

	json_begin_line(&json, "gpu_totals");
	json_u64(&json, "total_ns", table->total_ns);
	breakdown_json_stat(&json, table, "kernel", &kinds[KERNELS].form,
			    &totals->stats[KERNELS].sum);
	for (int kind = 0; kind < KINDS; kind++)
		breakdown_json_stats(&json, table, kinds[kind].key, &kinds[kind].form,
				     &totals->stats[kind]);
	json_array(&json, "devices");
	for (size_t i = 0; i < totals->nr_devices; i++) {
		json_object(&json, NULL);
		json_device(&json, totals->source, (u32)totals->devices[i].key,
			    totals->devices[i].profile);
		breakdown_json_share(&json, table, "busy", totals->devices[i].busy_ns);
		json_end_object(&json);
	}
	json_end_array(&json);
	json_end_line(&json);
}

static void write_text(const struct breakdown *table, struct gpu_totals *totals)
{
	char time[NUMBER_MAX];

	writer_printf(table->out, "# the GPU's work and the CUDA calls, which span %s\n",
		      duration_text(table->total_ns, time));
	breakdown_write_title(table->out);
	for (size_t i = 0; i < totals->nr_devices; i++) {
		breakdown_write_columns(table, totals->devices[i].busy_ns, "", "");
		put_device(table->out, totals->source, (u32)totals->devices[i].key,
			   totals->devices[i].profile);
		put_string(table->out, " busy\n");
	}
	for (int kind = 0; kind < KINDS; kind++)
		breakdown_write_stats(table, &kinds[kind].form, &totals->stats[kind]);
}

void view_gpu_totals(struct source *source, struct profile_options *options, struct writer *out)
{
	struct calls calls = { .ahead.source = source, .selection = &options->selection };
	struct gpu_totals totals = { .source = source, .first_ns = FOR_EVER };
	struct breakdown table = { .out = out, .count = 1 };
	const struct kft_event *event;

	while ((event = calls_next_selected(&calls))) {
		if (event->type == EVENT_GPU || event->type == EVENT_API)
			add_event(&totals, event);
	}
	calls_finish(&calls);
	selection_rewind(&options->selection);
	table.total_ns = totals.last_ns - totals.first_ns;
	if (totals.names)
		(options->json ? write_json : write_text)(&table, &totals);
	else if (!source->imports->recording)
		complain("there is no kernel, copy or CUDA call to show" MORE
			 "for ranges, try --iterations NAME or kftrace report");
	for (int kind = 0; kind < KINDS; kind++)
		range_stats_free(&totals.stats[kind]);
	range_items_free(totals.names);
	free(totals.devices);
}
