// SPDX-License-Identifier: GPL-2.0
#include <linux/slab.h>

#include "counts.h"
#include "filtered.h"
#include "probe/capture.h"
#include "resolve.h"
#include "site_table.h"
#include "symbols/images.h"
#include "ustack.h"

static bool is_selected(u16 matches, bool has_filter)
{
	if (matches & KFT_MATCH_BLACKLIST && !(matches & KFT_MATCH_NAMED))
		return false;
	if (matches & (KFT_MATCH_ON_CALL | KFT_MATCH_ON_RETURN))
		return true;
	/* While the filter is empty, not even a root is traced. */
	return has_filter && matches & (BIT(KFT_FILTER) | BIT(KFT_ROOTS)) &&
	       !(matches & BIT(KFT_NOTRACE));
}

static bool is_traced(const struct kft_symbol *symbol, bool has_filter)
{
	return is_selected(symbol->matches, has_filter) ||
	       (symbol->matches & (KFT_MATCH_HANDOFF | KFT_MATCH_BLACKLIST)) == KFT_MATCH_HANDOFF;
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
	if (sites->slots && sites->infos && sites->info_index)
		return sites;
	kft_sites_free(sites);
	return NULL;
}

void kft_sites_free(struct kft_sites *sites)
{
	if (sites == &kft_no_sites)
		return;
	kft_filtered_detach(sites);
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
		.func_word = symbol->address - KFT_TEXT_BASE,
		.prog = spec && (spec->nr_entry || spec->nr_return || spec->nr_tests) ? prog : NULL,
		.flags = (sites->graph || sites->rooted || sites->ustack_size ?
			  KFT_SITE_SCOPED : 0) |
			 (symbol->matches & KFT_MATCH_ON_CALL ? KFT_SITE_TRIGGER : 0) |
			 (symbol->matches & KFT_MATCH_ON_RETURN ?
			  KFT_SITE_RETURN_TRIGGER | KFT_SITE_SCOPED : 0) |
			 (!is_selected(symbol->matches, true) ? KFT_SITE_NEEDS_ROOT :
			  symbol->matches & BIT(KFT_ROOTS) ? KFT_SITE_ROOT :
			  sites->rooted ? KFT_SITE_NEEDS_ROOT : 0) |
			 (symbol->matches & KFT_MATCH_IRQ_ENTRY ? KFT_SITE_IRQ_ENTRY : 0),
	};
	sites->info_index[i] = sites->count;
	sites->scoped |= sites->slots[i].flags & KFT_SITE_SCOPED;
	sites->infos[sites->count++] = (struct kft_site_info){
		&sites->slots[i], image, symbol, NULL, symbol->triggers,
		spec ? spec->nr_args : KFT_ARG_REGS
	};
}

/* Whether the returns of a site are both wanted and safe to hook. */
static bool has_return_hook(const struct kft_sites *sites, const struct kft_site_info *info)
{
	u16 matches = info->symbol->matches;

	return (sites->wraps || IS_ENABLED(CONFIG_KRETPROBES)) &&
	       (sites->graph || (sites->ustack_size && !sites->rooted) ||
		matches & (BIT(KFT_ROOTS) | KFT_MATCH_ON_RETURN)) &&
	       !(matches & (KFT_MATCH_BLACKLIST | KFT_MATCH_NO_RETURN));
}

/* Returns the fast paths that can handle the calls of @site. */
static u8 fast_paths_of(const struct kft_sites *sites, const struct kft_site *site)
{
	u8 flags = site->flags, paths = 0;

	if (flags & KFT_SITE_HANDOFF)
		return 0;
	if (flags & KFT_SITE_NEEDS_ROOT && !(flags & KFT_SITE_IRQ_ENTRY))
		paths = KFT_PATH_OUTSIDE;
	if (sites->counts)
		return site->prog || flags & ~KFT_SITE_IRQ_ENTRY ? paths : KFT_PATH_COUNT;
	if (!kft_is_near(kft_site_func(site)))
		return paths;
	if (!flags && site->prog)
		return kft_fetch_is_short(&site->prog->spec) ? KFT_PATH_FETCH : 0;
	if (!flags)
		return KFT_PATH_ENTRY | KFT_PATH_FETCH | KFT_PATH_STACK;
	flags &= ~(KFT_SITE_SCOPED | KFT_SITE_ROOT | KFT_SITE_NEEDS_ROOT);
	if (sites->graph && flags == KFT_SITE_RETURN && !site->prog)
		paths |= KFT_PATH_HOOK | (sites->wraps ? KFT_PATH_WRAP : 0);
	return paths;
}

/* @names ends with NULL. */
static void find_ranges(struct kft_range *ranges, const char *const *names)
{
	unsigned int i;

	for (i = 0; names[i]; i++) {
		const struct kft_symbol *symbol = kft_kernel_function(names[i]);

		if (symbol)
			ranges[i] = (struct kft_range){ symbol->address, symbol->size };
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
	u32 count = 0, traceable = 0;

	if (err)
		return ERR_PTR(err);
	kft_for_each_loaded_image(image) {
		kft_for_each_symbol(symbol, image) {
			count += is_traced(symbol, has_filter);
			traceable += kft_symbol_may_have_site(symbol);
		}
	}
	if (!count)
		return &kft_no_sites;

	sites = sites_new(count);
	if (!sites)
		return ERR_PTR(-ENOMEM);
	sites->nearly_all = count > traceable - traceable / 8;
	sites->graph = config->graph && !config->count;
	/* With an empty filter no root is hooked, so a trigger must not have to be beneath one. */
	sites->rooted = rooted && has_filter;
	sites->ustack_size = config->count ? 0 : kft_ustack_size(config->lists[KFT_FILTER]);
	sites->triggers = config->triggers;
	sites->serial = ++serial;
	if (kft_config_follows(config))
		sites->follow_serial = kft_sites_live()->follow_serial ?: serial;
	sites->sched = sites->graph && config->lists[KFT_FILTER]->sched;
	find_ranges(sites->irq_exits, (const char *[]){ "irq_exit_rcu", "__irq_exit_rcu", NULL });
	find_ranges(sites->kretprobe_lockers, (const char *[]){ KFT_KRETPROBE_LOCKERS, NULL });
	kft_for_each_loaded_image(image)
		kft_for_each_symbol(symbol, image)
			if (is_traced(symbol, has_filter))
				insert(sites, image, symbol);
	if (sites->follow_serial)
		kft_resolve_links(config->lists[KFT_FILTER], sites);
	if ((config->count && kft_counts_alloc(sites)) || kft_filtered_attach(sites)) {
		kft_sites_free(sites);
		return ERR_PTR(-ENOMEM);
	}
	sites->wraps = sites->scoped && config->wrap && kft_stub_entry;
	kft_for_each_site(info, sites) {
		if (has_return_hook(sites, info))
			info->site->flags |= KFT_SITE_RETURN;
		sites->returns += !!(info->site->flags & KFT_SITE_RETURN);
		info->site->fast_paths = fast_paths_of(sites, info->site);
	}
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
		*(info->site->flags & KFT_SITE_RETURN ? &hooked : &unhooked) |= info->triggers;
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
