// SPDX-License-Identifier: GPL-2.0
#include "handoff_sites.h"
#include "link.h"

/* Reads value number @index of @end, if its condition holds. */
static bool read_value(const struct kft_writer *writer, const struct kft_link_end *end,
		       const struct kft_call *call, unsigned int index, u64 *value)
{
	const struct kft_fetch_spec *spec = &end->prog->spec;
	struct kft_loaded loaded;

	if (!index && spec->nr_tests && !kft_condition_holds(writer, spec, call))
		return false;
	loaded = kft_read_operand((struct kft_fetch_ctx){ call }, &spec->values[index].fetch);
	*value = loaded.value;
	return !loaded.err;
}

static bool take_up(const struct kft_writer *writer, struct kft_scope *scope,
		    const struct kft_site *site, struct kft_waiter *waiter)
{
	if (!kft_waiting_find(waiter, KFT_TAKE))
		return false;
	waiter->func = kft_site_func(site);
	return kft_handoff_start(writer, scope, waiter, true);
}

bool kft_links_run(const struct kft_writer *writer, struct kft_scope *scope,
		   const struct kft_sites *sites, const struct kft_site *site,
		   const struct kft_call *call)
{
	struct kft_waiter waiter = { call->regs[kft_arg_reg(0)], kft_site_func(site) };
	bool started = take_up(writer, scope, site, &waiter);
	u64 mask;

	waiter.channel = kft_call_channel(kft_site_func(site), raw_smp_processor_id());
	started |= take_up(writer, scope, site, &waiter);
	for (mask = kft_info_of(sites, site)->links[1]; mask; mask &= mask - 1) {
		const struct kft_link *link = sites->links[__ffs(mask)];

		waiter.channel = link->channel;
		if (read_value(writer, &link->ends[1], call, 0, &waiter.key))
			started |= take_up(writer, scope, site, &waiter);
	}
	return started;
}

static bool name_waiter(const struct kft_writer *writer, const struct kft_link *link,
			const struct kft_call *call, struct kft_waiter *waiter)
{
	u64 callback;

	*waiter = (struct kft_waiter){
		.channel = link->channel, .link = link, .via = KFT_VIA_LINK,
	};
	if (!read_value(writer, &link->ends[0], call, 0, &waiter->key))
		return false;
	if (link->ends[1].prog)
		return true;
	if (!read_value(writer, &link->ends[0], call, 1, &callback) || callback < KFT_VIAS)
		return false;
	waiter->channel = callback;
	waiter->func = callback;
	waiter->by_callback = true;
	return true;
}

void kft_links_queue(const struct kft_writer *writer, const struct kft_scope *scope,
		     const struct kft_sites *sites, const struct kft_site *site,
		     const struct kft_call *call, bool at_return)
{
	u64 mask = kft_info_of(sites, site)->links[0], rest;

	for (; mask; mask &= mask - 1) {
		const struct kft_link *link = sites->links[__ffs(mask)];
		struct kft_waiter waiter;

		if (at_return != !!link->ends[0].prog->spec.nr_return || (!scope && !link->fresh) ||
		    !name_waiter(writer, link, call, &waiter) ||
		    (at_return && IS_ERR_VALUE(waiter.key)))
			continue;
		if (link->fresh)
			kft_handoff_replace(writer, &waiter);
		if (scope && kft_waiting_find(&waiter, KFT_PEEK))
			kft_handoff_join(writer, scope, &waiter);
		else if (scope)
			kft_handoff_queue(writer, scope, &waiter);

		/* Rows of one name repeat their left end to give it several right ones. */
		for (rest = mask & (mask - 1); rest; rest &= rest - 1)
			if (sites->links[__ffs(rest)]->channel == link->channel)
				mask &= ~BIT_ULL(__ffs(rest));
	}
}
