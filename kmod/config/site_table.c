// SPDX-License-Identifier: GPL-2.0
#include <linux/slab.h>

#include "counts.h"
#include "filtered.h"
#include "hooks/pools.h"
#include "hooks/return_kinds.h"
#include "probe/capture.h"
#include "resolve.h"
#include "site_table.h"
#include "symbols/images.h"

static bool is_traced(const struct kft_symbol *symbol, bool has_filter)
{
	u16 matches = symbol->matches;

	if (matches & KFT_MATCH_BLACKLIST && !(matches & KFT_MATCH_NAMED))
		return false;
	if (matches & (KFT_MATCH_ON_CALL | KFT_MATCH_ON_RETURN))
		return true;
	/* While the filter is empty, not even a root is traced. */
	return has_filter && matches & (BIT(KFT_FILTER) | BIT(KFT_ROOTS)) &&
	       !(matches & BIT(KFT_NOTRACE));
}

static struct kft_sites *sites_new(u32 count)
{
	struct kft_sites *sites = kzalloc(sizeof(*sites), GFP_KERNEL);
	/* The table is at most half full, and a small one at most a quarter. */
	u32 bits = order_base_2(count) + 1 + (count < SZ_4K);

	if (!sites)
		return NULL;
	sites->mask = (BIT(bits) - 1) * sizeof(*sites->slots);
	sites->slots = kvcalloc(BIT(bits), sizeof(*sites->slots), GFP_KERNEL);
	sites->infos = kvcalloc(count, sizeof(*sites->infos), GFP_KERNEL);
	sites->info_index = kvcalloc(BIT(bits), sizeof(*sites->info_index), GFP_KERNEL);
	sites->filtered = kvcalloc(BIT(bits), sizeof(*sites->filtered), GFP_KERNEL);
	if (sites->slots && sites->infos && sites->info_index && sites->filtered)
		return sites;
	kft_sites_free(sites);
	return NULL;
}

void kft_sites_free(struct kft_sites *sites)
{
	if (sites == &kft_no_sites)
		return;
	kft_filtered_detach(sites);
	kvfree(sites->filtered);
	kvfree(sites->slots);
	kvfree(sites->infos);
	kvfree(sites->info_index);
	kvfree(sites->counts);
	kfree(sites);
}

static void insert(struct kft_sites *sites, const struct kft_image *image,
		   struct kft_symbol *symbol)
{
	unsigned long ip = symbol->address + kft_symbol_site(symbol);
	const struct kft_fetch_prog *prog = symbol->progs[1] ?: symbol->progs[0];
	const struct kft_fetch_spec *spec = prog ? &prog->spec : NULL;
	u32 i = kft_site_slot(sites, ip) - sites->slots;

	sites->slots[i] = (struct kft_site){
		.ip = ip,
		.func = symbol->address,
		.prog = spec && (spec->nr_entry || spec->nr_return || spec->nr_tests) ? prog : NULL,
		.flags = (sites->graph || sites->rooted ? KFT_SITE_SCOPED : 0) |
			 (symbol->matches & KFT_MATCH_ON_CALL ? KFT_SITE_TRIGGER : 0) |
			 (symbol->matches & KFT_MATCH_ON_RETURN ?
			  KFT_SITE_RETURN_TRIGGER | KFT_SITE_SCOPED : 0) |
			 (symbol->matches & BIT(KFT_ROOTS) ? KFT_SITE_ROOT :
			  sites->rooted ? KFT_SITE_NEEDS_ROOT : 0) |
			 (symbol->matches & KFT_MATCH_IRQ_ENTRY ? KFT_SITE_IRQ_ENTRY : 0),
	};
	sites->info_index[i] = sites->count;
	sites->scoped |= sites->slots[i].flags & KFT_SITE_SCOPED;
	sites->roots += !!(symbol->matches & BIT(KFT_ROOTS));
	sites->infos[sites->count++] = (struct kft_site_info){
		&sites->slots[i], image, symbol, NULL, NULL, symbol->triggers,
		spec ? spec->nr_args : KFT_ARG_REGS
	};
}

/* Asks for return hooks on the sites with one of @matches, while there is *@room. */
static void want_returns(struct kft_sites *sites, u16 matches, u32 *room)
{
	const struct kft_site_info *info;

	kft_for_each_site(info, sites) {
		if (!*room || !(info->symbol->matches & matches) ||
		    info->symbol->matches & (KFT_MATCH_BLACKLIST | KFT_MATCH_NO_RETURN) ||
		    info->site->flags & KFT_SITE_RETURN)
			continue;
		info->site->flags |= KFT_SITE_RETURN;
		--*room;
	}
}

/*
 * Chooses up to @limit sites for return hooks, and returns their number. Roots and return
 * triggers come first. A call graph then gets all its sites if they fit, and otherwise only
 * those that were asked for by name or by a trigger.
 */
static u32 choose_returns(struct kft_sites *sites, u32 limit)
{
	const struct kft_site_info *info;
	u16 in_graph = sites->count <= limit ? U16_MAX : KFT_MATCH_NAMED | KFT_MATCH_ON_CALL;
	u32 room = limit;

	kft_for_each_site(info, sites)
		info->site->flags &= ~KFT_SITE_RETURN;
	want_returns(sites, BIT(KFT_ROOTS) | KFT_MATCH_ON_RETURN, &room);
	if (sites->graph)
		want_returns(sites, in_graph, &room);
	return limit - room;
}

/* Chooses the sites for return hooks, and counts those that must go without for lack of memory. */
static void plan_returns(struct kft_sites *sites)
{
	u32 wanted = choose_returns(sites, kft_return_ops->max_sites);
	u32 limit = kft_pools_site_limit();

	if (wanted > limit)
		sites->starved = wanted - choose_returns(sites, limit);
}

/* Returns the fast paths that can handle the calls of @site. */
static u8 fast_paths_of(const struct kft_sites *sites, const struct kft_site *site)
{
	const u8 graph_flags = KFT_SITE_SCOPED | KFT_SITE_ROOT | KFT_SITE_NEEDS_ROOT |
			      KFT_SITE_RETURN;

	if (site->prog)
		return 0;
	if (sites->counts)
		return site->flags & ~KFT_SITE_IRQ_ENTRY ? 0 : KFT_PATH_COUNT;
	if (!kft_is_near(site->func))
		return 0;
	if (sites->graph)
		return site->flags & ~graph_flags ? 0 : KFT_PATH_GRAPH;
	return site->flags ? 0 : KFT_PATH_ENTRY | KFT_PATH_STACK;
}

static void find_irq_exits(struct kft_sites *sites)
{
	static const char *const names[ARRAY_SIZE(sites->irq_exits)] = {
		"irq_exit_rcu", "__irq_exit_rcu"
	};
	unsigned int i;

	for (i = 0; i < ARRAY_SIZE(names); i++) {
		const struct kft_symbol *symbol = kft_kernel_function(names[i]);

		if (symbol) {
			sites->irq_exits[i].start = symbol->address;
			sites->irq_exits[i].size = symbol->size;
		}
	}
}

struct kft_sites *kft_sites_build(const struct kft_config *config)
{
	static u32 serial;
	bool has_filter = config->lists[KFT_FILTER]->count;
	bool rooted = config->lists[KFT_ROOTS]->count;
	int err = kft_resolve(config);
	const struct kft_site_info *info;
	struct kft_symbol *symbol;
	struct kft_image *image;
	struct kft_sites *sites;
	u32 count = 0;

	if (err)
		return ERR_PTR(err);
	kft_for_each_loaded_image(image)
		kft_for_each_symbol(symbol, image)
			count += is_traced(symbol, has_filter);
	if (!count)
		return &kft_no_sites;

	sites = sites_new(count);
	if (!sites)
		return ERR_PTR(-ENOMEM);
	sites->graph = config->graph && !config->count;
	/* With an empty filter no root is hooked, so a trigger must not have to be beneath one. */
	sites->rooted = rooted && has_filter;
	sites->triggers = config->triggers;
	sites->serial = ++serial;
	find_irq_exits(sites);
	kft_for_each_loaded_image(image)
		kft_for_each_symbol(symbol, image)
			if (is_traced(symbol, has_filter))
				insert(sites, image, symbol);
	if ((config->count && kft_counts_alloc(sites)) || kft_filtered_attach(sites)) {
		kft_sites_free(sites);
		return ERR_PTR(-ENOMEM);
	}
	plan_returns(sites);
	kft_for_each_site(info, sites)
		info->site->fast_paths = fast_paths_of(sites, info->site);
	kft_sites_set_args(sites, config->args);
	return sites;
}

void kft_sites_set_args(struct kft_sites *sites, bool on)
{
	const struct kft_site_info *info;

	kft_for_each_site(info, sites)
		WRITE_ONCE(info->site->args_size, kft_args_size(on ? info->nr_args : 0));
}

bool kft_sites_have_unhooked_trigger(const struct kft_sites *sites)
{
	const struct kft_site_info *info;
	u32 unhooked = 0, hooked = 0;

	kft_for_each_site(info, sites)
		*(info->hook ? &hooked : &unhooked) |= info->triggers;
	for (unhooked &= ~hooked; unhooked; unhooked &= unhooked - 1)
		if (sites->triggers->all[__ffs(unhooked)]->kind != KFT_ON_CALL)
			return true;
	return false;
}

bool kft_sites_retire_unloaded(struct kft_sites *sites)
{
	const struct kft_site_info *info;
	bool any = false;

	kft_counts_gather(sites);
	kft_for_each_site(info, sites) {
		if (kft_symbol_is_loaded(info->image, info->symbol))
			continue;
		WRITE_ONCE(info->site->ip, KFT_SITE_GONE);
		sites->has_gone = true;
		any = true;
	}
	return any;
}
