// SPDX-License-Identifier: GPL-2.0
#include "base/clock.h"
#include "base/memory.h"
#include "base/number.h"
#include "symbols/extras.h"
#include "trace/metadata.h"

void metadata_add(struct bytes *metadata, const char *key, const char *value)
{
	bytes_add(metadata, key, strlen(key) + 1);
	bytes_add(metadata, value, strlen(value) + 1);
}

void metadata_add_number(struct bytes *metadata, const char *key, u64 value)
{
	bytes_printf(metadata, "%s%c%llu%c", key, '\0', value, '\0');
}

static const char *take_string(const struct bytes *metadata, size_t *offset)
{
	const u8 *start, *end;

	if (*offset >= metadata->size)
		return NULL;
	start = metadata->data + *offset;
	end = memchr(start, 0, metadata->size - *offset);
	if (!end)
		return NULL;
	*offset += (size_t)(end - start) + 1;
	return (const char *)start;
}

const char *metadata_next(const struct bytes *metadata, const char *key, size_t *offset)
{
	const char *found, *value;

	do {
		found = take_string(metadata, offset);
		value = take_string(metadata, offset);
	} while (found && value && strcmp(found, key));
	return found ? value : NULL;
}

const char *metadata_get(const struct bytes *metadata, const char *key)
{
	return metadata_next(metadata, key, &(size_t){ 0 });
}

u64 metadata_number(const struct bytes *metadata, const char *key)
{
	u64 value;

	return parse_number(metadata_get(metadata, key), 10, &value) ? value : 0;
}

const char *metadata_build_id(const struct bytes *metadata, const char *image)
{
	char *key __free(free) = xasprintf(METADATA_BUILD_ID "%s", image);

	return metadata_get(metadata, key);
}

bool metadata_has_extra(const struct bytes *header, const char *kind)
{
	return extras_have(metadata_get(header, "setting:filter"), kind);
}

u64 stats_number(const char *stats, const char *key)
{
	size_t size = strlen(key);

	while (stats) {
		stats += *stats == '\n';
		if (!strncmp(stats, key, size) && stats[size] == ' ')
			return strtoull(stats + size, NULL, 10);
		stats = *stats ? strchr(stats + 1, '\n') : NULL;
	}
	return 0;
}

/*
 * Reads both clocks at one moment. Any delay between them would misplace a GPU profile, so the wall
 * clock is read between two readings of the other, and the closest of a few tries counts.
 */
static void add_start_times(struct bytes *header)
{
	u64 start_ns = 0, wall_ns = 0, closest_ns = ~0ULL;

	for (int i = 0; i < 5; i++) {
		u64 before_ns = clock_ns(CLOCK_MONOTONIC);
		u64 now_ns = clock_ns(CLOCK_REALTIME);
		u64 apart_ns = clock_ns(CLOCK_MONOTONIC) - before_ns;

		if (apart_ns < closest_ns) {
			closest_ns = apart_ns;
			start_ns = before_ns + apart_ns / 2;
			wall_ns = now_ns;
		}
	}
	metadata_add_number(header, "start_ns", start_ns);
	metadata_add_number(header, "start_wall_ns", wall_ns);
}

void trace_info_add_metadata(struct bytes *header)
{
	struct utsname machine;

	uname(&machine);
	metadata_add(header, "host", machine.nodename);
	metadata_add(header, "kernel", machine.release);
	metadata_add(header, "arch", machine.machine);
	add_start_times(header);
}

void call_cost_add_metadata(struct bytes *header, const struct call_cost *cost)
{
	if (!cost->whole_ns)
		return;
	metadata_add_number(header, "call_cost_ns", cost->whole_ns);
	metadata_add_number(header, "call_cost_inside_ns", cost->inside_ns);
}

static struct call_cost read_cost(const struct bytes *header)
{
	struct call_cost cost = {
		metadata_number(header, "call_cost_ns"),
		metadata_number(header, "call_cost_inside_ns"),
	};

	if (cost.whole_ns > NS_PER_SECOND || cost.inside_ns > cost.whole_ns)
		return (struct call_cost){ 0 };
	return cost;
}

static void copy_value(char *to, size_t size, const struct bytes *header, const char *key)
{
	snprintf(to, size, "%s", metadata_get(header, key) ?: "");
}

void trace_info_from_metadata(struct trace_info *info, const struct bytes *header)
{
	const char *graph = metadata_get(header, "setting:options/graph");
	struct utsname *machine = &info->machine;
	u64 start_ns = metadata_number(header, "start_ns");

	copy_value(machine->nodename, sizeof(machine->nodename), header, "host");
	copy_value(machine->release, sizeof(machine->release), header, "kernel");
	copy_value(machine->machine, sizeof(machine->machine), header, "arch");
	info->start_ns = start_ns ?: ~0ULL;
	info->wall_offset_ns = (s64)(metadata_number(header, "start_wall_ns") - start_ns);
	info->graph = graph && *graph == '1';
	info->follow = info->graph &&
		       (metadata_has_extra(header, "follow") || metadata_has_extra(header, "link"));
	info->sched = info->follow || (info->graph && metadata_has_extra(header, "sched"));
	info->cost = read_cost(header);
}
