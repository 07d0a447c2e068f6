// SPDX-License-Identifier: GPL-2.0
#include "base/memory.h"
#include "trace/direct_calls.h"
#include "trace/metadata.h"

#define TRAILER_KEY	"direct_calls"
/* A direct call may skip the instruction at which indirect ones have to land. */
#define LANDING_PAD	4

struct site {
	u64 address;
	u64 target;		/* 0 if the call is not known to be direct */
	u64 first;		/* the function of the first entry with this return address */
	bool has_target;	/* @target has been looked for */
	bool target_seen;	/* there was an entry of the target, and one of another function */
};

static struct site *site_at(struct direct_calls *calls, u64 address)
{
	struct site *site = map_get(&calls->sites, address);

	if (!site) {
		site = xcalloc(1, sizeof(*site));
		site->address = address;
		map_put(&calls->sites, address, site);
	}
	return site;
}

static bool site_calls(const struct direct_calls *calls, struct site *site, u64 func)
{
	if (!site->has_target && calls->target_of)
		site->target = calls->target_of(site->address);
	site->has_target = true;
	return site->target && (site->target == func || site->target == func + LANDING_PAD);
}

void direct_calls_add_entry(struct direct_calls *calls, const struct kft_event *entry)
{
	struct site *site = site_at(calls, entry->caller);

	if (!site->first)
		site->first = entry->func;
	else if (site->first != entry->func && !site->target_seen)
		site->target_seen = site_calls(calls, site, site->first) ||
				    site_calls(calls, site, entry->func);
}

void direct_calls_save(const struct direct_calls *calls, struct bytes *trailer)
{
	struct bytes text __cleanup(bytes_free) = { 0 };

	for (size_t i = 0; i < calls->sites.size; i++) {
		const struct site *site = calls->sites.slots[i].value;

		if (site && site->target_seen)
			bytes_printf(&text, "%llx %llx\n", site->address, site->target);
	}
	if (text.size)
		metadata_add(trailer, TRAILER_KEY, (char *)text.data);
}

void direct_calls_load(struct direct_calls *calls, const struct bytes *trailer)
{
	const char *line = metadata_get(trailer, TRAILER_KEY);

	while (line && *line) {
		char *end;
		struct site *site = site_at(calls, strtoull(line, &end, 16));

		site->target = strtoull(end, &end, 16);
		site->has_target = true;
		line = *end == '\n' ? end + 1 : NULL;
	}
}

bool direct_calls_are_in(const struct bytes *trailer)
{
	return metadata_get(trailer, TRAILER_KEY);
}

bool direct_calls_have(struct direct_calls *calls, u64 address, u64 func)
{
	struct site *site = calls->target_of ? site_at(calls, address) :
					       map_get(&calls->sites, address);

	return site && site_calls(calls, site, func);
}

void direct_calls_free(struct direct_calls *calls)
{
	map_clear(&calls->sites, free);
}
