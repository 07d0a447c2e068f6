// SPDX-License-Identifier: GPL-2.0
#include "base/clock.h"
#include "trace/metadata.h"
#include "trace/origin.h"

void trace_info_add_metadata(struct bytes *header)
{
	struct utsname machine;

	uname(&machine);
	metadata_add(header, "host", machine.nodename);
	metadata_add(header, "kernel", machine.release);
	metadata_add(header, "arch", machine.machine);
	metadata_add_number(header, "start_ns", clock_ns(CLOCK_MONOTONIC));
	metadata_add_number(header, "start_wall_ns", clock_ns(CLOCK_REALTIME));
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
}
