// SPDX-License-Identifier: GPL-2.0
#include <linux/string.h>

#include "tracepoints.h"

struct search {
	const char *name;
	struct tracepoint *found;
};

static void compare(struct tracepoint *tracepoint, void *data)
{
	struct search *search = data;

	if (!strcmp(tracepoint->name, search->name))
		search->found = tracepoint;
}

static struct tracepoint *find(const char *name)
{
	struct search search = { .name = name };

	for_each_kernel_tracepoint(compare, &search);
	return search.found;
}

int kft_tracepoint_attach(const char *name, void *probe, void *data)
{
	struct tracepoint *tracepoint = find(name);

	return tracepoint ? tracepoint_probe_register(tracepoint, probe, data) : -ENOENT;
}

void kft_tracepoint_detach(const char *name, void *probe, void *data)
{
	tracepoint_probe_unregister(find(name), probe, data);
}
