// SPDX-License-Identifier: GPL-2.0
#include "base/clock.h"
#include "trace/metadata.h"
#include "trace/origin.h"

void origin_add_metadata(struct bytes *header)
{
	struct utsname machine;

	uname(&machine);
	metadata_add(header, "host", machine.nodename);
	metadata_add(header, "kernel", machine.release);
	metadata_add(header, "arch", machine.machine);
	metadata_add_number(header, "start_ns", clock_ns(CLOCK_MONOTONIC));
	metadata_add_number(header, "start_wall_ns", clock_ns(CLOCK_REALTIME));
}

static void copy_fact(char *to, size_t size, const struct bytes *header, const char *key)
{
	snprintf(to, size, "%s", metadata_get(header, key) ?: "");
}

void origin_from_metadata(struct origin *origin, const struct bytes *header)
{
	const char *graph = metadata_get(header, "setting:options/graph");
	struct utsname *machine = &origin->machine;
	u64 start_ns = metadata_number(header, "start_ns");

	copy_fact(machine->nodename, sizeof(machine->nodename), header, "host");
	copy_fact(machine->release, sizeof(machine->release), header, "kernel");
	copy_fact(machine->machine, sizeof(machine->machine), header, "arch");
	origin->start_ns = start_ns ?: ~0ULL;
	origin->wall_offset_ns = (s64)(metadata_number(header, "start_wall_ns") - start_ns);
	origin->graph = graph && *graph == '1';
}
