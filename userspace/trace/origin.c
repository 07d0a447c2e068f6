// SPDX-License-Identifier: GPL-2.0
#include "base/clock.h"
#include "trace/facts.h"
#include "trace/origin.h"

void origin_add_facts(struct bytes *header)
{
	struct utsname machine;

	uname(&machine);
	facts_add(header, "host", machine.nodename);
	facts_add(header, "kernel", machine.release);
	facts_add(header, "arch", machine.machine);
	facts_add_number(header, "start_ns", clock_ns(CLOCK_MONOTONIC));
	facts_add_number(header, "start_wall_ns", clock_ns(CLOCK_REALTIME));
}

static void copy_fact(char *to, size_t size, const struct bytes *header, const char *key)
{
	snprintf(to, size, "%s", facts_get(header, key) ?: "");
}

void origin_from_facts(struct origin *origin, const struct bytes *header)
{
	const char *graph = facts_get(header, "setting:options/graph");
	struct utsname *machine = &origin->machine;
	u64 start_ns = facts_number(header, "start_ns");

	copy_fact(machine->nodename, sizeof(machine->nodename), header, "host");
	copy_fact(machine->release, sizeof(machine->release), header, "kernel");
	copy_fact(machine->machine, sizeof(machine->machine), header, "arch");
	origin->start_ns = start_ns ?: ~0ULL;
	origin->wall_offset_ns = (s64)(facts_number(header, "start_wall_ns") - start_ns);
	origin->graph = graph && *graph == '1';
}
