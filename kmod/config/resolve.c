// SPDX-License-Identifier: GPL-2.0
#include "extras.h"
#include "links.h"
#include "resolve.h"
#include "symbols/images.h"
#include "ustack.h"

/*
 * The code that implements return hooks. Hooking its own returns would send them to wrong
 * addresses, and its calls would fill the graph with the work of the tracer. While returns are
 * hooked, these functions are traced only if they are named without a glob.
 */
static const char *const blacklist[] = {
	"*kprobe*", "*kretprobe*", "*rethook*", "*fprobe*", "*pre_handler*", "__switch_to",
	"recycle_rp_inst",
	/* With lockdep, rcu_dereference_check() in that code calls these. */
	"rcu_read_lock*_held*", "rcu_lockdep_current_cpu_online", "rcu_rdp_cpu_online",
	"rcu_rnp_online_cpus",
	/* With CONFIG_DEBUG_PREEMPT, it calls these. */
	"preempt_count_add", "preempt_count_sub",
	KFT_KRETPROBE_LOCKS
	KFT_ARCH_BLACKLIST
};

/* The returns of these functions are never hooked. The first four need not return. */
static const char *const no_return[] = {
	"cpu_startup_entry", "do_idle",		/* when the CPU goes offline */
	"bpf_throw", "do_task_dead",
	"*sched_process_exit*",	/* hooks/returns.c takes the calls that are open there for dead */
	"syscore_suspend",	/* it returns while nothing is recorded: see hooks/suspend.h */
	"*irqentry_*",		/* they can sleep, but an interrupt's scope belongs to the CPU */
	/* Reading a counter for +counter here, before its register is set, would spoil it. */
	"armv8pmu_write_*", "write_pmevcntrn*", "m1_pmu_write_*",
};

/* These belong to an interrupt, but run while the preempt count does not say so. */
static const char *const irq_entry_code[] = {
	"irq_enter*", "irq_exit*", "__irq_exit_rcu", "*irqentry_*", "tick_irq_enter",
	"tick_nohz_irq_exit", "do_interrupt_handler"
};

/* Callbacks without a tracepoint that only pass the work on, so that few filters select them. */
static const char *const relays[] = { "____fput", "rcu_work_rcufn" };

#define for_each_match(symbol, image, name) \
	for (symbol = NULL; (symbol = kft_symbol_match(image, name, symbol)); )

/* Aliases share one site, and only the first of them holds the results of resolving. */
static struct kft_symbol *first_alias(const struct kft_image *image, struct kft_symbol *symbol)
{
	while (symbol > image->symbols && symbol[-1].address == symbol->address)
		symbol--;
	return symbol;
}

/*
 * Whether @rule asks for a function by name. A rule with "exact" is taken to be there only for
 * its fetch spec, and counts only if that reads values at the return.
 */
static bool names_function(const struct kft_rule *rule, enum kft_list list)
{
	return list == KFT_FILTER && !kft_is_glob(rule->name) &&
	       (!kft_rule_is_exact(rule) ||
		rule->prog->spec.nr_return > rule->prog->spec.nr_retries);
}

/* Whether the symbol @name is a clone that @pattern does not spell out in full. */
static bool is_implicit_clone(const char *pattern, const char *name)
{
	return name[kft_base_length(name)] && strcmp(name, pattern);
}

/* Whether @symbol is not number @nth of its name. They count from 1, by address, init text last. */
static bool is_other_namesake(unsigned int nth, const struct kft_image *image,
			      const struct kft_symbol *symbol)
{
	const char *name = kft_symbol_name(image, symbol);
	const struct kft_symbol *other = NULL;
	unsigned int rank = 1;

	while (nth && (other = kft_symbol_relative(image, name, other)))
		if (!strcmp(kft_symbol_name(image, other), name))
			rank += other->init == symbol->init ? other < symbol : symbol->init;
	return nth && nth != rank;
}

/*
 * As kft_symbol_site(), for a @match of @pattern. It also returns -ENOENT for any but number @nth
 * of its name, and with @exact for a clone that @pattern does not spell out.
 */
static int site_of_match(struct kft_image *image, struct kft_symbol *match, const char *pattern,
			 unsigned int nth, bool exact)
{
	int offset = kft_symbol_site(first_alias(image, match));

	if (offset == -ENOENT || is_other_namesake(nth, image, match) ||
	    (exact && is_implicit_clone(pattern, kft_symbol_name(image, match))))
		return -ENOENT;
	return offset;
}

/* Offsets that were worked out for one build would read the wrong memory in another. */
static bool is_for_other_build(const struct kft_fetch_spec *spec, const char *name,
			       const struct kft_image *image)
{
	char id[2 * BUILD_ID_SIZE_MAX];

	if (!spec->build.size || !kft_symbol_match(image, name, NULL))
		return false;
	bin2hex(id, image->build_id, image->build_id_size);
	if (spec->build.size == 2 * image->build_id_size &&
	    !memcmp(id, spec->text + spec->build.at, spec->build.size))
		return false;
	if (image->build_id_size)
		pr_warn_ratelimited("kftrace: the settings of %s are for another build of %s\n",
				    name, image->name);
	else
		pr_warn_ratelimited("kftrace: the settings of %s are for one build, and the build id of %s is unknown\n",
				    name, image->name);
	return true;
}

/*
 * Sets bit @list in the matches of each traceable function that @rule matches, or clears it if
 * the rule is a removal.
 */
static int resolve_rule(struct kft_rule *rule, enum kft_list list)
{
	struct kft_symbol *match;
	struct kft_image *image;
	u8 bits = BIT(list) | (names_function(rule, list) ? KFT_MATCH_NAMED : 0);
	bool in_kernel = false;

	rule->pending = true;
	kft_for_each_loaded_image(image) {
		if (!kft_module_matches(rule->module, image->name) ||
		    (rule->prog && is_for_other_build(&rule->prog->spec, rule->name, image)))
			continue;
		for_each_match(match, image, rule->name) {
			struct kft_symbol *symbol = first_alias(image, match);
			int offset = site_of_match(image, match, rule->name, kft_rule_nth(rule),
						   kft_rule_is_exact(rule));

			if (offset == -ENOENT)
				continue;
			if (offset < 0)
				return offset;
			if (rule->remove)
				symbol->matches &= ~bits;
			else
				symbol->matches |= bits;
			if (rule->prog || (rule->remove && list != KFT_NOTRACE))
				symbol->progs[list == KFT_ROOTS] = rule->prog;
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

static int resolve_trigger(const struct kft_trigger *trigger, unsigned int index)
{
	const struct kft_pattern *pattern = &trigger->pattern;
	struct kft_symbol *match;
	struct kft_image *image;

	kft_for_each_loaded_image(image) {
		if (!kft_module_matches(pattern->module, image->name) ||
		    is_for_other_build(&trigger->condition, pattern->name, image))
			continue;
		for_each_match(match, image, pattern->name) {
			struct kft_symbol *symbol = first_alias(image, match);
			int offset = site_of_match(image, match, pattern->name,
						   trigger->condition.nth, trigger->exact);

			if (offset == -ENOENT)
				continue;
			if (offset < 0)
				return offset;
			symbol->matches |= trigger->kind == KFT_ON_CALL ?
					   KFT_MATCH_ON_CALL : KFT_MATCH_ON_RETURN;
			symbol->matches |= kft_is_glob(pattern->name) ? 0 : KFT_MATCH_NAMED;
			symbol->triggers |= BIT(index);
		}
	}
	return 0;
}

/* Marks the functions of one end of link number @index: their symbols, or else their @sites. */
static int resolve_link_end(const struct kft_link *link, unsigned int side, unsigned int index,
			    struct kft_sites *sites)
{
	const struct kft_pattern *pattern = &link->ends[side].pattern;
	const struct kft_fetch_spec *spec = &link->ends[side].prog->spec;
	struct kft_symbol *match;
	struct kft_image *image;

	kft_for_each_loaded_image(image) {
		if (!kft_module_matches(pattern->module, image->name) ||
		    is_for_other_build(spec, pattern->name, image))
			continue;
		for_each_match(match, image, pattern->name) {
			struct kft_symbol *symbol = first_alias(image, match);
			/* A link is always exact, since a clone's registers may hold anything. */
			int offset = site_of_match(image, match, pattern->name, spec->nth, true);
			struct kft_site *site;

			if (offset == -ENOENT)
				continue;
			if (offset < 0)
				return offset;
			symbol->matches |= KFT_MATCH_HANDOFF;
			site = sites ? kft_site_find(sites, symbol->address + offset) : NULL;
			if (!site)
				continue;
			site->flags |= KFT_SITE_HANDOFF;
			site->flags |= spec->nr_return ? KFT_SITE_RETURN_TRIGGER : 0;
			kft_info_of(sites, site)->links[side] |= BIT_ULL(index);
		}
	}
	return 0;
}

static int resolve_links(const struct kft_rules *filter, struct kft_sites *sites)
{
	const struct kft_extra *extra;
	unsigned int index = 0, side;
	int err = 0;

	kft_for_each_extra(extra, filter, &kft_link_extra) {
		const struct kft_link *link = kft_link_find(extra->argument);

		for (side = 0; side < 2 && link->ends[side].prog; side++)
			err = err ?: resolve_link_end(link, side, index, sites);
		if (sites)
			sites->links[index] = link;
		index++;
	}
	return err;
}

void kft_resolve_links(const struct kft_rules *filter, struct kft_sites *sites)
{
	/* It cannot fail a second time, since kft_symbol_site() keeps its results. */
	resolve_links(filter, sites);
}

static int resolve_handoffs(const struct kft_rules *filter)
{
	unsigned int i;

	for (i = 0; i < ARRAY_SIZE(relays); i++) {
		struct kft_symbol *symbol = kft_kernel_function(relays[i]);

		if (kft_symbol_site(symbol) >= 0)
			symbol->matches |= KFT_MATCH_HANDOFF;
	}
	return resolve_links(filter, NULL);
}

/* The trigger number @index of @config if it is on a function, else NULL. */
static const struct kft_trigger *function_trigger(const struct kft_config *config,
						  unsigned int index)
{
	const struct kft_triggers *set = config->triggers;

	return set && index < set->count && kft_trigger_has_function(set->all[index]) ?
	       set->all[index] : NULL;
}

static int resolve_all(const struct kft_config *config)
{
	struct kft_symbol *symbol;
	struct kft_image *image;
	struct kft_rule *rule;
	unsigned int list, i;
	int err = 0;

	kft_for_each_loaded_image(image) {
		kft_for_each_symbol(symbol, image) {
			symbol->matches = 0;
			symbol->triggers = 0;
			memset(symbol->progs, 0, sizeof(symbol->progs));
		}
	}
	for (list = 0; list < KFT_LISTS; list++)
		list_for_each_entry(rule, &config->lists[list]->list, node)
			err = err ?: resolve_rule(rule, list);
	for (i = 0; i < KFT_TRIGGERS_MAX; i++)
		if (function_trigger(config, i))
			err = err ?: resolve_trigger(function_trigger(config, i), i);
	if (!err && kft_config_follows(config))
		err = resolve_handoffs(config->lists[KFT_FILTER]);
	return err;
}

/* Adds @bit to the kernel's functions that are matched already and are among @names. */
static void flag_matches(const char *const *names, size_t count, u16 bit)
{
	const struct kft_image *kernel = kft_kernel_image();
	struct kft_symbol *symbol;
	size_t i;

	for (i = 0; i < count; i++) {
		/* A plain name is looked up. A glob is tried only on what is matched. */
		if (!kft_is_glob(names[i])) {
			for_each_match(symbol, kernel, names[i])
				symbol->matches |= symbol->matches ? bit : 0;
			continue;
		}
		kft_for_each_symbol(symbol, kernel)
			if (symbol->matches &&
			    kft_name_matches(names[i], kft_symbol_name(kernel, symbol)))
				symbol->matches |= bit;
	}
}

int kft_resolve(const struct kft_config *config)
{
	int err = resolve_all(config);

	/* The three lists matter only where calls are nested or their returns are hooked. */
	if (config->lists[KFT_ROOTS]->count || config->graph ||
	    kft_ustack_size(config->lists[KFT_FILTER]) ||
	    kft_triggers_have(config->triggers, KFT_ON_SLOW) ||
	    kft_triggers_have(config->triggers, KFT_ON_STUCK) ||
	    kft_triggers_have(config->triggers, KFT_ON_ERROR)) {
		flag_matches(blacklist, ARRAY_SIZE(blacklist), KFT_MATCH_BLACKLIST);
		flag_matches(no_return, ARRAY_SIZE(no_return), KFT_MATCH_NO_RETURN);
		flag_matches(irq_entry_code, ARRAY_SIZE(irq_entry_code), KFT_MATCH_IRQ_ENTRY);
	}
	/* These call a tracepoint's probes, so a run would begin or end in the middle of one. */
	if (kft_config_follows(config))
		flag_matches((const char *[]){ "__traceiter_*" }, 1, KFT_MATCH_BLACKLIST);
	return err;
}

static bool link_matches_image(const struct kft_link *link, const struct kft_image *image)
{
	return kft_symbol_match(image, link->ends[0].pattern.name, NULL) ||
	       (link->ends[1].prog && kft_symbol_match(image, link->ends[1].pattern.name, NULL));
}

bool kft_config_matches_image(const struct kft_config *config, const struct kft_image *image)
{
	const struct kft_extra *extra;
	const struct kft_rule *rule;
	unsigned int list, i;

	kft_for_each_extra(extra, config->lists[KFT_FILTER], &kft_link_extra)
		if (link_matches_image(kft_link_find(extra->argument), image))
			return true;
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

int kft_pattern_check(const struct kft_pattern *pattern, struct kft_parse_error *error)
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
		return kft_reject(error, pattern->start,
				  "'%.60s'%s%s cannot be traced: it is notrace, or built without -pg",
				  pattern->name, in, pattern->module);
	return kft_reject(error, pattern->start, "no function matches '%.60s'%s%s%s",
			  pattern->name, in, pattern->module,
			  *in ? "" : " (for a module that is not loaded, add :mod:MODULE)");
}

static int check_functions(const struct kft_link *link, struct kft_parse_error *error)
{
	unsigned int side;
	int err = 0;

	/* A glob of modules may be meant for one that is loaded later. */
	for (side = 0; side < 2 && !err && link->ends[side].prog; side++)
		if (!kft_is_glob(link->ends[side].pattern.module))
			err = kft_pattern_check(&link->ends[side].pattern, error);
	return err;
}

static int check_link(const char *text, struct kft_parse_error *error)
{
	return kft_link_add(text, check_functions, error);
}

const struct kft_extra_kind kft_link_extra = {
	.name = "link", .most = KFT_LINKS_MAX, .check = check_link,
};

bool kft_name_may_continue(const char *prefix)
{
	const struct kft_symbol *symbol;
	struct kft_image *image;

	kft_for_each_loaded_image(image)
		kft_for_each_symbol(symbol, image)
			if (strstarts(kft_symbol_name(image, symbol), prefix))
				return true;
	return false;
}
