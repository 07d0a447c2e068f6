// SPDX-License-Identifier: GPL-2.0
#include "base/clock.h"
#include "base/message.h"
#include "base/number.h"
#include "views/gpu_event.h"
#include "views/gpu_time.h"

static const struct stats_form kernel_form = {
	"kernels", "launches", 10, 2, true, KERNEL_NAME_SHOWN
};
static const struct stats_form copy_form = { "copies", "count", 3, 2, true, 0 };

static const struct {
	const char *key, *list_key;
	struct stats_form form;
} causes[IDLE_CAUSES] = {
	[IDLE_DRIVER] = { "driver", "funcs", { "driver calls", "calls", 3, 4, false, 0 } },
	[IDLE_API] = { "api", "api_calls", { "CUDA calls", "calls", 3, 4, false, 0 } },
	[IDLE_COPY] = { "copy", "copies", { "copies", "count", 3, 4, false, 0 } },
};

static void add_input(struct bytes *command, const char *path)
{
	char *word __free(free) = shell_word(path);

	bytes_printf(command, " -i %s", word);
}

static void add_time(struct bytes *command, const char *option, u64 ns)
{
	bytes_printf(command, " %s %llu.%09llus", option, ns / NS_PER_SECOND, ns % NS_PER_SECOND);
}

/* It names every file, since times count from the start of the earliest. The caller frees it. */
static char *command_for(const struct source *source, const struct idle_gap *gap)
{
	const struct imports *imports = source->imports;
	struct bytes command = { 0 };

	bytes_printf(&command, "kftrace report");
	if (imports->recording)
		add_input(&command, imports->recording);
	for (size_t i = 0; i < imports->count; i++)
		add_input(&command, imports->profiles[i].path);
	add_time(&command, "--from", source_elapsed_ns(source, gap->calls_from_ns));
	add_time(&command, "--to", source_elapsed_ns(source, gap->start_ns + gap->idle.ns));
	return (char *)command.data;
}

/* A device's average is over the ranges that it had a part in. */
static struct breakdown table_of(const struct breakdown *table, const struct device_time *device)
{
	return (struct breakdown){
		table->out, add_capped(device->busy_ns, device->idle.ns), device->ranges
	};
}

static void write_count(const struct breakdown *table, u64 count, const char *what)
{
	char text[NUMBER_MAX];

	if (count)
		writer_printf(table->out, BREAKDOWN_COLUMNS "  %s\n", "", "",
			      breakdown_count(table, count, text), "", what);
}

static void write_state(struct writer *out, const struct source *source,
			const struct gpu_device *device, const char *state)
{
	put_string(out, "  ");
	put_device(out, source, device->number, device->profile);
	put_string(out, state);
}

static void write_device(const struct breakdown *whole, const struct source *source,
			 struct device_time *device)
{
	const struct breakdown table = table_of(whole, device);
	char count[NUMBER_MAX], mean[NUMBER_MAX];
	struct idle_time *idle = &device->idle;

	breakdown_write_columns(&table, device->busy_ns, "", "");
	write_state(table.out, source, device->device, " busy\n");
	if (!device->nr_gaps)
		return;
	breakdown_write_columns(&table, idle->ns, breakdown_count(&table, device->nr_gaps, count),
				duration_text(idle->ns / device->nr_gaps, mean));
	write_state(table.out, source, device->device, " idle, while these ran:\n");
	for (int cause = 0; cause < IDLE_CAUSES; cause++)
		breakdown_write_stats(&table, &causes[cause].form, &idle->causes[cause]);
	if (!idle->unseen_ns)
		return;
	breakdown_write_columns(&table, idle->unseen_ns, "", "");
	put_string(table.out, "    nothing that was seen\n");
}

/* Prints the longest thing of each kind that ran during @gap, and the time in which none did. */
static void put_causes(struct writer *out, struct idle_time *idle)
{
	const char *before = "";
	char time[NUMBER_MAX];

	for (int cause = 0; cause < IDLE_CAUSES; cause++) {
		struct range_stats *stats = &idle->causes[cause];

		if (!stats->count)
			continue;
		range_stats_sort(stats);
		put_string(out, before);
		put_range_item(out, stats->all[0]->item, 0);
		if (stats->all[0]->timed)
			writer_printf(out, " %s", duration_text(stats->all[0]->ns, time));
		if (stats->count > 1)
			writer_printf(out, " and %zu more", stats->count - 1);
		before = "; ";
	}
	if (idle->unseen_ns)
		writer_printf(out, "%snothing seen for %s", before,
			      duration_text(idle->unseen_ns, time));
}

static void write_gap(struct writer *out, const struct source *source, struct idle_gap *gap)
{
	char *command __free(free) = command_for(source, gap);
	char time[NUMBER_MAX];

	writer_printf(out, "%10s", duration_text(gap->idle.ns, time));
	write_state(out, source, gap->device, "");
	if (gap->iteration)
		writer_printf(out, ", iteration %llu", gap->iteration);
	put_string(out, ": ");
	put_causes(out, &gap->idle);
	writer_printf(out, "\n%12s%s\n", "", command);
}

void gpu_time_write(const struct breakdown *table, const struct source *source,
		    struct gpu_time *time, size_t nr_gaps)
{
	breakdown_write_stats(table, &kernel_form, &time->kernels);
	write_count(table, time->launched_earlier,
		    "kernels were launched before the iteration began");
	breakdown_write_stats(table, &copy_form, &time->copies);
	write_count(table, time->cpu_faults, "CPU faults on unified memory");
	write_count(table, time->gpu_faults, "GPU faults on unified memory");
	for (size_t i = 0; i < time->nr_devices; i++)
		write_device(table, source, &time->devices[i]);
	if (time->nr_longest)
		put_string(table->out, "  the longest gaps:\n");
	for (size_t i = 0; i < MIN(nr_gaps, time->nr_longest); i++)
		write_gap(table->out, source, &time->longest[i]);
}

static void json_idle(struct json *json, const struct breakdown *table, struct idle_time *idle)
{
	for (int cause = 0; cause < IDLE_CAUSES; cause++) {
		struct range_stats *stats = &idle->causes[cause];

		breakdown_json_share(json, table, causes[cause].key, stats->sum.ns);
		breakdown_json_stats(json, table, causes[cause].list_key, &causes[cause].form,
				     stats);
	}
	breakdown_json_share(json, table, "unseen", idle->unseen_ns);
}

static void json_count(struct json *json, const struct breakdown *table, const char *key, u64 count)
{
	char text[NUMBER_MAX];

	json_number(json, key, "%s", breakdown_count(table, count, text));
}

static void json_gap(struct json *json, const struct source *source, struct idle_gap *gap)
{
	char *command __free(free) = command_for(source, gap);

	json_object(json, NULL);
	json_device(json, source, gap->device->number, gap->device->profile);
	if (gap->iteration)
		json_u64(json, "iteration", gap->iteration);
	json_u64(json, "ts", source_elapsed_ns(source, gap->start_ns));
	json_u64(json, "duration_ns", gap->idle.ns);
	json_idle(json, &(struct breakdown){ json->out, gap->idle.ns, 1 }, &gap->idle);
	json_string(json, "command", command);
	json_end_object(json);
}

void gpu_time_json(struct json *json, const struct breakdown *table, const struct source *source,
		   struct gpu_time *time)
{
	json_count(json, table, "launched_earlier", time->launched_earlier);
	json_count(json, table, "cpu_faults", time->cpu_faults);
	json_count(json, table, "gpu_faults", time->gpu_faults);
	breakdown_json_stats(json, table, "copies", &copy_form, &time->copies);
	json_array(json, "devices");
	for (size_t i = 0; i < time->nr_devices; i++) {
		struct device_time *device = &time->devices[i];
		const struct breakdown own = table_of(table, device);

		json_object(json, NULL);
		json_device(json, source, device->device->number, device->device->profile);
		breakdown_json_share(json, &own, "busy", device->busy_ns);
		breakdown_json_share(json, &own, "idle", device->idle.ns);
		json_count(json, &own, "gap_count", device->nr_gaps);
		json_idle(json, &own, &device->idle);
		json_end_object(json);
	}
	json_end_array(json);
	json_array(json, "gaps");
	for (size_t i = 0; i < time->nr_longest; i++)
		json_gap(json, source, &time->longest[i]);
	json_end_array(json);
}
