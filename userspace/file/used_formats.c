// SPDX-License-Identifier: GPL-2.0
#include "file/used_formats.h"

void used_formats_add(struct tracepoints *all, struct used_symbols *symbols,
		      const struct kft_event *event)
{
	struct tracepoint *tracepoint = tracepoint_of(all, event);

	tracepoint->hits++;
	for (size_t i = 0; tracepoint->has_addresses && i < tracepoint->nr_fields; i++) {
		const struct tracepoint_field *field = &tracepoint->fields[i];
		u64 address;

		if (tracepoint_address(field, TRACEPOINT_CONSTANT, event, &address))
			tracepoints_constant(all, address);
		/* The symbols of a user's addresses are not the kernel's to give. */
		if (tracepoint_address(field, TRACEPOINT_FUNCTION, event, &address) &&
		    address >> 63)
			used_symbols_add_address(symbols, address);
	}
}

const struct tracepoint *used_formats_noisiest(const struct tracepoints *all)
{
	const struct tracepoint *most = NULL;

	for (size_t i = 0; i < all->by_number.size; i++) {
		const struct tracepoint *tracepoint = all->by_number.slots[i].value;

		if (tracepoint && (!most || tracepoint->hits > most->hits))
			most = tracepoint;
	}
	return most;
}
