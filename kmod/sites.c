// SPDX-License-Identifier: GPL-2.0
#include <linux/slab.h>

#include "attach.h"
#include "capture.h"
#include "symbols.h"

static struct kft_site no_slots[2];
struct kft_sites kft_no_sites = { .slots = no_slots, .shift = 31, .mask = 1 };
struct kft_sites __rcu *kft_sites __read_mostly = RCU_INITIALIZER(&kft_no_sites);

/* Beside one bit for each list, kft_symbol.marks has these. */
#define NAMED		BIT(KFT_LISTS)		/* in filter, and not by a glob */
#define MACHINERY	BIT(KFT_LISTS + 1)
#define IRQ_EDGE	BIT(KFT_LISTS + 2)
#define ON_CALL		BIT(KFT_LISTS + 3)
#define ON_RETURN	BIT(KFT_LISTS + 4)

/*
 * Hooking the returns of the code that hooks returns sends them astray, and its
 * calls would fill the graph with the tracer's own doings.
 */
static const char *const machinery[] = {
	"*kprobe*", "*kretprobe*", "*rethook*", "*fprobe*", "*pre_handler*", "__switch_to",
	KFT_HOOK_MACHINERY
};

static const char *const irq_edges[] = {
	"irq_enter*", "irq_exit*", "__irq_exit_rcu", "*irqentry_*", "tick_irq_enter",
	"tick_nohz_irq_exit", "do_interrupt_handler"
};

#define for_each_symbol(symbol, image) \
	for (symbol = (image)->symbols; symbol < (image)->symbols + (image)->count; symbol++)

#define for_each_match(symbol, image, name) \
	for (symbol = NULL; (symbol = kft_symbol_match(image, name, symbol)); )

/* Aliases share a site, which goes by the first of them. */
static struct kft_symbol *first_alias(const struct kft_image *image, struct kft_symbol *symbol)
{
	while (symbol > image->symbols && symbol[-1].address == symbol->address)
		symbol--;
	return symbol;
}

/* An exact rule is taken to be there for its settings, unless those are for the return. */
static bool is_naming(const struct kft_rule *rule, enum kft_list list)
{
	return list == KFT_FILTER && !kft_is_glob(rule->name) &&
	       (!kft_rule_is_exact(rule) || rule->recipe->settings.nr_return);
}

static bool is_clone_for(const char *pattern, const char *name)
{
	return name[kft_base_length(name)] && strcmp(name, pattern);
}

/* Offsets that were worked out for one build would read the wrong memory in another. */
static bool is_for_other_build(const struct kft_rule *rule, const struct kft_image *image)
{
	const struct kft_settings *settings = rule->recipe ? &rule->recipe->settings : NULL;
	char id[2 * BUILD_ID_SIZE_MAX];

	if (!settings || !settings->build.size || !image->build_id_size)
		return false;
	bin2hex(id, image->build_id, image->build_id_size);
	if (settings->build.size == 2 * image->build_id_size &&
	    !memcmp(id, settings->text + settings->build.at, settings->build.size))
		return false;
	pr_warn_ratelimited("kftrace: the settings of %s are for another build of %s\n", rule->name,
			    image->name);
	return true;
}

/* Sets or clears bit @list in the marks of the sites that @rule matches. */
static int mark(struct kft_rule *rule, enum kft_list list)
{
	struct kft_symbol *match;
	struct kft_image *image;
	u8 bits = BIT(list) | (is_naming(rule, list) ? NAMED : 0);
	bool in_kernel = false;

	rule->pending = true;
	kft_for_each_loaded_image(image) {
		if (!kft_module_matches(rule->module, image->name) || is_for_other_build(rule, image))
			continue;
		for_each_match(match, image, rule->name) {
			struct kft_symbol *symbol = first_alias(image, match);
			int offset = kft_symbol_site(symbol);

			if (offset == -ENOENT ||
			    (kft_rule_is_exact(rule) &&
			     is_clone_for(rule->name, kft_symbol_name(image, match))))
				continue;
			if (offset < 0)
				return offset;
			symbol->marks = rule->remove ? symbol->marks & ~bits : symbol->marks | bits;
			if (rule->recipe || (rule->remove && list != KFT_NOTRACE))
				symbol->recipes[list == KFT_ROOTS] = rule->recipe;
			in_kernel |= !image->id;
			if (rule->pending)
				strscpy(rule->found_in, image->name, sizeof(rule->found_in));
			rule->pending = false;
		}
	}
	if (in_kernel)
		rule->found_in[0] = '\0';
	cond_resched();
	return 0;
}

static int mark_trigger(const struct kft_trigger *trigger, unsigned int index)
{
	const struct kft_pattern *pattern = &trigger->pattern;
	struct kft_symbol *match;
	struct kft_image *image;

	kft_for_each_loaded_image(image) {
		if (!kft_module_matches(pattern->module, image->name))
			continue;
		for_each_match(match, image, pattern->name) {
			struct kft_symbol *symbol = first_alias(image, match);
			int offset = kft_symbol_site(symbol);

			if (offset == -ENOENT ||
			    (trigger->exact && is_clone_for(pattern->name, kft_symbol_name(image, match))))
				continue;
			if (offset < 0)
				return offset;
			symbol->marks |= trigger->kind == KFT_ON_CALL ? ON_CALL : ON_RETURN;
			symbol->marks |= kft_is_glob(pattern->name) ? 0 : NAMED;
			symbol->triggers |= BIT(index);
		}
	}
	return 0;
}

/* The trigger number @index of @config if it is on a function, else NULL. */
static const struct kft_trigger *function_trigger(const struct kft_config *config,
						  unsigned int index)
{
	const struct kft_triggers *set = config->triggers;

	return set && index < set->count && kft_trigger_has_function(set->all[index]) ?
	       set->all[index] : NULL;
}

static int mark_all(const struct kft_config *config)
{
	struct kft_symbol *symbol;
	struct kft_image *image;
	struct kft_rule *rule;
	unsigned int list, i;
	int err = 0;

	kft_for_each_loaded_image(image) {
		for_each_symbol(symbol, image) {
			symbol->marks = 0;
			symbol->triggers = 0;
			memset(symbol->recipes, 0, sizeof(symbol->recipes));
		}
	}
	for (list = 0; list < KFT_LISTS; list++)
		list_for_each_entry(rule, &config->lists[list]->list, node)
			err = err ?: mark(rule, list);
	for (i = 0; i < KFT_TRIGGERS_MAX; i++)
		if (function_trigger(config, i))
			err = err ?: mark_trigger(function_trigger(config, i), i);
	return err;
}

static void mark_special(const char *const *names, size_t count, u8 bit)
{
	const struct kft_image *kernel = kft_kernel_image();
	struct kft_symbol *symbol;
	size_t i;

	for_each_symbol(symbol, kernel)
		for (i = 0; symbol->marks && i < count; i++)
			if (kft_name_matches(names[i], kft_symbol_name(kernel, symbol)))
				symbol->marks |= bit;
}

/* With an empty filter, a root alone is not traced. */
static bool is_traced(const struct kft_symbol *symbol, bool has_filter)
{
	u8 marks = symbol->marks;

	if (marks & (ON_CALL | ON_RETURN) && (!(marks & MACHINERY) || marks & NAMED))
		return true;
	return has_filter && marks & (BIT(KFT_FILTER) | BIT(KFT_ROOTS)) && !(marks & BIT(KFT_NOTRACE)) &&
	       (!(marks & MACHINERY) || marks & NAMED);
}

static struct kft_sites *sites_new(u32 count)
{
	struct kft_sites *sites = kzalloc(sizeof(*sites), GFP_KERNEL);
	u32 bits = order_base_2(count) + 1 + (count < SZ_4K);

	if (!sites)
		return NULL;
	sites->shift = 32 - bits;
	sites->mask = BIT(bits) - 1;
	sites->slots = kvcalloc(BIT(bits), sizeof(*sites->slots), GFP_KERNEL);
	sites->members = kvcalloc(count, sizeof(*sites->members), GFP_KERNEL);
	sites->member_of = kvcalloc(BIT(bits), sizeof(*sites->member_of), GFP_KERNEL);
	if (sites->slots && sites->members && sites->member_of)
		return sites;
	kft_sites_free(sites);
	return NULL;
}

void kft_sites_free(struct kft_sites *sites)
{
	if (sites == &kft_no_sites)
		return;
	kvfree(sites->slots);
	kvfree(sites->members);
	kvfree(sites->member_of);
	kfree(sites);
}

static void insert(struct kft_sites *sites, const struct kft_image *image,
		   struct kft_symbol *symbol)
{
	unsigned long ip = symbol->address + kft_symbol_site(symbol);
	const struct kft_recipe *recipe = symbol->recipes[1] ?: symbol->recipes[0];
	const struct kft_settings *settings = recipe ? &recipe->settings : NULL;
	u32 i = kft_site_hash(sites, ip);

	while (sites->slots[i].ip)
		i = (i + 1) & sites->mask;
	sites->slots[i] = (struct kft_site){
		.ip = ip,
		.func = symbol->address,
		.recipe = settings && (settings->nr_entry || settings->nr_return ||
				       settings->nr_tests) ? recipe : NULL,
		.flags = (sites->graph || sites->rooted ? KFT_SITE_SCOPED : 0) |
			 (symbol->marks & ON_CALL ? KFT_SITE_TRIGGER : 0) |
			 (symbol->marks & ON_RETURN ? KFT_SITE_RETURN_TRIGGER | KFT_SITE_SCOPED : 0) |
			 (symbol->marks & BIT(KFT_ROOTS) ? KFT_SITE_ROOT : 0) |
			 (symbol->marks & IRQ_EDGE ? KFT_SITE_IRQ_EDGE : 0),
	};
	sites->member_of[i] = sites->count;
	sites->scoped |= sites->slots[i].flags & KFT_SITE_SCOPED;
	sites->roots += !!(symbol->marks & BIT(KFT_ROOTS));
	sites->members[sites->count++] = (struct kft_member){
		&sites->slots[i], image, symbol, NULL, symbol->triggers,
		settings ? settings->nr_args : KFT_ARG_REGS
	};
}

/* Asks for return hooks on the sites with one of @marks, while there is *@room. */
static void want_returns(struct kft_sites *sites, u8 marks, u32 *room)
{
	const struct kft_member *member;

	kft_for_each_member(member, sites) {
		if (!*room || !(member->symbol->marks & marks) ||
		    member->symbol->marks & MACHINERY || member->site->flags & KFT_SITE_RETURN)
			continue;
		member->site->flags |= KFT_SITE_RETURN;
		--*room;
	}
}

static void plan_returns(struct kft_sites *sites)
{
	u32 room = kft_backend.limit;

	want_returns(sites, BIT(KFT_ROOTS) | ON_RETURN, &room);
	if (sites->graph)
		want_returns(sites, sites->count <= kft_backend.limit ? U8_MAX : NAMED | ON_CALL,
			     &room);
}

static void find_irq_exits(struct kft_sites *sites)
{
	static const char *const names[ARRAY_SIZE(sites->irq_exits)] = {
		"irq_exit_rcu", "__irq_exit_rcu"
	};
	unsigned int i;

	for (i = 0; i < ARRAY_SIZE(names); i++) {
		const struct kft_symbol *symbol = kft_symbol_match(kft_kernel_image(), names[i], NULL);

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
	int err = mark_all(config);
	struct kft_symbol *symbol;
	struct kft_image *image;
	struct kft_sites *sites;
	u32 count = 0;

	if (err)
		return ERR_PTR(err);
	if (rooted || config->graph || kft_triggers_have(config->triggers, KFT_ON_SLOW) ||
	    kft_triggers_have(config->triggers, KFT_ON_ERROR)) {
		mark_special(machinery, ARRAY_SIZE(machinery), MACHINERY);
		mark_special(irq_edges, ARRAY_SIZE(irq_edges), IRQ_EDGE);
	}
	kft_for_each_loaded_image(image)
		for_each_symbol(symbol, image)
			count += is_traced(symbol, has_filter);
	if (!count)
		return &kft_no_sites;

	sites = sites_new(count);
	if (!sites)
		return ERR_PTR(-ENOMEM);
	sites->graph = config->graph;
	/* With an empty filter no root is hooked, so triggers could not wait for one. */
	sites->rooted = rooted && has_filter;
	sites->triggers = config->triggers;
	sites->serial = ++serial;
	find_irq_exits(sites);
	kft_for_each_loaded_image(image)
		for_each_symbol(symbol, image)
			if (is_traced(symbol, has_filter))
				insert(sites, image, symbol);
	plan_returns(sites);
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
			WRITE_ONCE(site->quick,
				   kft_first_word(KFT_REC_ENTRY, KFT_ENTRY_SIZE + 8 * count, 0));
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

	kft_for_each_member(member, sites) {
		if (kft_symbol_is_loaded(member->image, member->symbol))
			continue;
		WRITE_ONCE(member->site->ip, KFT_SITE_GONE);
		sites->has_gone = true;
		any = true;
	}
	return any;
}

unsigned int kft_sites_entry_ips(const struct kft_sites *sites, const struct kft_sites *except,
				 unsigned long *ips)
{
	const struct kft_member *member;
	unsigned int count = 0;

	kft_for_each_member(member, sites) {
		const struct kft_site *other = except ? kft_site_find(except, member->site->ip) : NULL;

		if (member->site->hook || (other && !other->hook))
			continue;
		if (ips)
			ips[count] = member->site->ip;
		count++;
	}
	return count;
}

bool kft_config_concerns(const struct kft_config *config, const struct kft_image *image)
{
	const struct kft_rule *rule;
	unsigned int list, i;

	for (i = 0; i < KFT_TRIGGERS_MAX; i++)
		if (function_trigger(config, i) &&
		    kft_symbol_match(image, function_trigger(config, i)->pattern.name, NULL))
			return true;
	for (list = 0; list < KFT_LISTS; list++)
		list_for_each_entry(rule, &config->lists[list]->list, node)
			if (!strcmp(rule->found_in, image->name) ||
			    (kft_module_matches(rule->module, image->name) &&
			     kft_symbol_match(image, rule->name, NULL)))
				return true;
	return false;
}

int kft_pattern_check(const struct kft_pattern *pattern, struct kft_refusal *refusal)
{
	const char *in = pattern->module[0] ? " in " : "";
	bool loaded = false, named = false;
	struct kft_symbol *symbol;
	struct kft_image *image;

	kft_for_each_loaded_image(image) {
		if (!kft_module_matches(pattern->module, image->name))
			continue;
		loaded = true;
		for_each_match(symbol, image, pattern->name) {
			int offset = kft_symbol_site(first_alias(image, symbol));

			if (offset != -ENOENT)
				return min(offset, 0);
			named = true;
		}
	}
	if (!loaded)
		return 0;
	if (named)
		return kft_refuse(refusal, pattern->start,
				  "'%.60s'%s%s cannot be traced: it is notrace, or built without -pg",
				  pattern->name, in, pattern->module);
	return kft_refuse(refusal, pattern->start, "no function matches '%.60s'%s%s%s",
			  pattern->name, in, pattern->module,
			  *in ? "" : " (for a module that is not loaded, add :mod:MODULE)");
}

bool kft_name_may_continue(const char *prefix)
{
	const struct kft_symbol *symbol;
	struct kft_image *image;

	kft_for_each_loaded_image(image)
		for_each_symbol(symbol, image)
			if (strstarts(kft_symbol_name(image, symbol), prefix))
				return true;
	return false;
}
