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

bool kft_tracepoint_exists(const char *name)
{
	return find(name);
}

/* Detaches the rows before @end, the last first. */
static void remove_rows(const struct kft_tracepoint *list, const struct kft_tracepoint *end)
{
	while (end-- != list)
		if (find(end->name))
			kft_tracepoint_detach(end->name, end->probe, NULL);
}

int kft_tracepoints_attach(const struct kft_tracepoint *list)
{
	const struct kft_tracepoint *row;

	for (row = list; row->name; row++) {
		int err = kft_tracepoint_attach(row->name, row->probe, NULL);

		if (err && !(err == -ENOENT && row->optional)) {
			remove_rows(list, row);
			tracepoint_synchronize_unregister();
			return err;
		}
	}
	return 0;
}

void kft_tracepoints_remove(const struct kft_tracepoint *list)
{
	const struct kft_tracepoint *end = list;

	while (end->name)
		end++;
	remove_rows(list, end);
}

void kft_tracepoints_detach(const struct kft_tracepoint *list)
{
	kft_tracepoints_remove(list);
	tracepoint_synchronize_unregister();
}
