// SPDX-License-Identifier: GPL-2.0
#include <linux/slab.h>

#include "attach.h"
#include "capture.h"
#include "counts.h"
#include "filtered.h"
#include "pools.h"
#include "resolve.h"
#include "symbols.h"

static struct kft_site no_slots[1];
static struct kft_filtered __percpu *no_counters[1];
struct kft_sites kft_no_sites = { .slots = no_slots, .filtered = no_counters };
struct kft_sites __rcu *kft_sites __read_mostly = RCU_INITIALIZER(&kft_no_sites);

/* With an empty filter, a root alone is not traced. */
static bool is_traced(const struct kft_symbol *symbol, bool has_filter)
{
	u16 marks = symbol->marks;

	if (marks & (MARK_ON_CALL | MARK_ON_RETURN) &&
	    (!(marks & MARK_MACHINERY) || marks & MARK_NAMED))
		return true;
	return has_filter && marks & (BIT(KFT_FILTER) | BIT(KFT_ROOTS)) &&
	       !(marks & BIT(KFT_NOTRACE)) &&
	       (!(marks & MARK_MACHINERY) || marks & MARK_NAMED);
}

static struct kft_sites *sites_new(u32 count)
{
	struct kft_sites *sites = kzalloc(sizeof(*sites), GFP_KERNEL);
	u32 bits = order_base_2(count) + 1 + (count < SZ_4K);

	if (!sites)
		return NULL;
	sites->mask = (BIT(bits) - 1) * sizeof(*sites->slots);
	sites->slots = kvcalloc(BIT(bits), sizeof(*sites->slots), GFP_KERNEL);
	sites->members = kvcalloc(count, sizeof(*sites->members), GFP_KERNEL);
	sites->member_of = kvcalloc(BIT(bits), sizeof(*sites->member_of), GFP_KERNEL);
	sites->filtered = kvcalloc(BIT(bits), sizeof(*sites->filtered), GFP_KERNEL);
	if (sites->slots && sites->members && sites->member_of && sites->filtered)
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
	kvfree(sites->members);
	kvfree(sites->member_of);
	kvfree(sites->counts);
	kfree(sites);
}

static void insert(struct kft_sites *sites, const struct kft_image *image,
		   struct kft_symbol *symbol)
{
	unsigned long ip = symbol->address + kft_symbol_site(symbol);
	const struct kft_recipe *recipe = symbol->recipes[1] ?: symbol->recipes[0];
	const struct kft_fetch_spec *settings = recipe ? &recipe->settings : NULL;
	u32 i = kft_site_probe(sites, ip) - sites->slots;

	sites->slots[i] = (struct kft_site){
		.ip = ip,
		.func = symbol->address,
		.recipe = settings && (settings->nr_entry || settings->nr_return ||
				       settings->nr_tests) ? recipe : NULL,
		.flags = (sites->graph || sites->rooted ? KFT_SITE_SCOPED : 0) |
			 (symbol->marks & MARK_ON_CALL ? KFT_SITE_TRIGGER : 0) |
			 (symbol->marks & MARK_ON_RETURN ?
			  KFT_SITE_RETURN_TRIGGER | KFT_SITE_SCOPED : 0) |
			 (symbol->marks & BIT(KFT_ROOTS) ? KFT_SITE_ROOT : 0) |
			 (symbol->marks & MARK_IRQ_EDGE ? KFT_SITE_IRQ_EDGE : 0),
	};
	sites->member_of[i] = sites->count;
	sites->scoped |= sites->slots[i].flags & KFT_SITE_SCOPED;
	sites->roots += !!(symbol->marks & BIT(KFT_ROOTS));
	sites->members[sites->count++] = (struct kft_member){
		&sites->slots[i], image, symbol, NULL, NULL, symbol->triggers,
		settings ? settings->nr_args : KFT_ARG_REGS
	};
}

/* Asks for return hooks on the sites with one of @marks, while there is *@room. */
static void want_returns(struct kft_sites *sites, u16 marks, u32 *room)
{
	const struct kft_member *member;

	kft_for_each_member(member, sites) {
		if (!*room || !(member->symbol->marks & marks) ||
		    member->symbol->marks & (MARK_MACHINERY | MARK_NO_RETURN) ||
		    member->site->flags & KFT_SITE_RETURN)
			continue;
		member->site->flags |= KFT_SITE_RETURN;
		--*room;
	}
}

/* Returns how many sites it has chosen. */
static u32 choose_returns(struct kft_sites *sites, u32 limit)
{
	const struct kft_member *member;
	u32 room = limit;

	kft_for_each_member(member, sites)
		member->site->flags &= ~KFT_SITE_RETURN;
	want_returns(sites, BIT(KFT_ROOTS) | MARK_ON_RETURN, &room);
	if (sites->graph)
		want_returns(sites, sites->count <= limit ? U16_MAX : MARK_NAMED | MARK_ON_CALL,
			     &room);
	return limit - room;
}

static void plan_returns(struct kft_sites *sites)
{
	u32 wanted = choose_returns(sites, kft_backend.limit), limit = kft_pools_site_limit();

	if (wanted > limit)
		sites->starved = wanted - choose_returns(sites, limit);
}

static void plan_quick_ways(struct kft_sites *sites)
{
	const u8 usual = KFT_SITE_SCOPED | KFT_SITE_RETURN | KFT_SITE_ROOT;
	const struct kft_member *member;

	kft_for_each_member(member, sites) {
		struct kft_site *site = member->site;

		if (site->recipe)
			continue;
		if (sites->counts && !(site->flags & ~KFT_SITE_IRQ_EDGE))
			site->flags = KFT_SITE_COUNTED;
		else if (sites->graph && !(site->flags & ~usual) && kft_is_near(site->func))
			site->flags |= KFT_SITE_SIMPLE |
				       (sites->rooted && !(site->flags & KFT_SITE_ROOT) ?
					KFT_SITE_INNER : 0);
	}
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
	/* With an empty filter no root is hooked, so triggers could not wait for one. */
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
	plan_quick_ways(sites);
	kft_sites_set_args(sites, config->args);
	return sites;
}

void kft_sites_set_args(struct kft_sites *sites, bool on)
{
	const struct kft_member *member;

	kft_for_each_member(member, sites) {
		struct kft_site *site = member->site;
		u8 count = on ? member->nr_args : 0;

		/* A writer uses one or the other, so they need not change together. */
		WRITE_ONCE(site->nr_args, count);
		if (!site->flags && !site->recipe && kft_is_near(site->func))
			WRITE_ONCE(site->quick, (KFT_ENTRY_SIZE + 8 * count) << KFT_QUICK_SHIFT);
	}
}

bool kft_sites_have_deaf_trigger(const struct kft_sites *sites)
{
	const struct kft_member *member;
	u32 deaf = 0, hooked = 0;

	kft_for_each_member(member, sites)
		*(member->hook ? &hooked : &deaf) |= member->triggers;
	for (deaf &= ~hooked; deaf; deaf &= deaf - 1)
		if (sites->triggers->all[__ffs(deaf)]->kind != KFT_ON_CALL)
			return true;
	return false;
}

bool kft_sites_forget(struct kft_sites *sites)
{
	const struct kft_member *member;
	bool any = false;

	kft_counts_gather(sites);
	kft_for_each_member(member, sites) {
		if (kft_symbol_is_loaded(member->image, member->symbol))
			continue;
		WRITE_ONCE(member->site->ip, KFT_SITE_GONE);
		sites->has_gone = true;
		any = true;
	}
	return any;
}
