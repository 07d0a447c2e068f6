// SPDX-License-Identifier: GPL-2.0
#include <linux/hash.h>
#include <linux/sched.h>
#include <linux/slab.h>

#include "rules.h"
#include "symbols/symbols.h"

struct kft_rules *kft_rules_new(void)
{
	struct kft_rules *rules = kvzalloc(sizeof(*rules), GFP_KERNEL);

	if (!rules)
		return NULL;
	INIT_LIST_HEAD(&rules->list);
	INIT_LIST_HEAD(&rules->extras);
	return rules;
}

void kft_rules_free(struct kft_rules *rules)
{
	struct kft_extra *extra, *next_extra;
	struct kft_rule *rule, *next;

	if (IS_ERR_OR_NULL(rules))
		return;
	list_for_each_entry_safe(extra, next_extra, &rules->extras, node)
		kfree(extra);
	list_for_each_entry_safe(rule, next, &rules->list, node)
		kfree(rule);
	kvfree(rules);
}

#define chain_of(rules, name) \
	(kft_is_glob(name) ? &(rules)->globs : \
			     &(rules)->names[hash_32(kft_name_hash(name), KFT_RULE_CHAIN_BITS)])

/* A rule with "exact" or "nth=" matches less, so it is distinct from others of its name. */
static bool is_as_narrow(const struct kft_rule *a, const struct kft_rule *b)
{
	return kft_rule_is_exact(a) == kft_rule_is_exact(b) && kft_rule_nth(a) == kft_rule_nth(b);
}

/* Finds a rule that is as narrow as @like, or any if that is NULL. */
static struct kft_rule *find(const struct kft_rules *rules, const char *name, const char *module,
			     const struct kft_rule *like)
{
	struct kft_rule *rule;

	hlist_for_each_entry(rule, chain_of(rules, name), link)
		if (!strcmp(rule->name, name) && !strcmp(rule->module, module) &&
		    (!like || is_as_narrow(rule, like)))
			return rule;
	return NULL;
}

bool kft_rules_contain(const struct kft_rules *rules, const struct kft_pattern *pattern)
{
	return find(rules, pattern->name, pattern->module, NULL);
}

/* Appends a rule with @name and the other fields of @model. */
static int append(struct kft_rules *rules, const struct kft_rule *model, const char *name)
{
	size_t size = strlen(name) + 1;
	struct kft_rule *rule;

	if (rules->count == KFT_RULES_MAX)
		return -E2BIG;
	rule = kmalloc(struct_size(rule, name, size), GFP_KERNEL);
	if (!rule)
		return -ENOMEM;
	*rule = *model;
	memcpy(rule->name, name, size);
	list_add_tail(&rule->node, &rules->list);
	hlist_add_head(&rule->link, chain_of(rules, name));
	rules->count++;
	return 0;
}

static void drop(struct kft_rules *rules, struct kft_rule *rule)
{
	list_del(&rule->node);
	hlist_del(&rule->link);
	rules->count--;
	kfree(rule);
}

int kft_rules_stage(struct kft_rules *edits, const struct kft_pattern *pattern,
		    const struct kft_fetch_prog *prog)
{
	struct kft_rule rule = { .remove = pattern->remove, .prog = prog };

	strscpy(rule.module, pattern->module, sizeof(rule.module));
	return append(edits, &rule, pattern->name);
}

/*
 * The module that @rule is confined to, or "". A rule that was written without one, and whose
 * module has gone, gets the name of that module. Without it the rule could not be written back.
 */
static const char *module_of(const struct kft_rule *rule)
{
	return !rule->module[0] && rule->pending ? rule->found_in : rule->module;
}

/* Whether @removal takes away all that @rule could ever match. */
static bool covers(const struct kft_rule *removal, const struct kft_rule *rule)
{
	const char *module = module_of(rule);

	if (removal->module[0] && strcmp(removal->module, module) &&
	    (!module[0] || kft_is_glob(module) || !kft_module_matches(removal->module, module)))
		return false;
	if (!strcmp(removal->name, "*") || !strcmp(removal->name, rule->name))
		return true;
	return !kft_is_glob(rule->name) && kft_name_matches(removal->name, rule->name);
}

/* Whether @removal may take away some of what @rule matches. */
static bool may_overlap(const struct kft_rule *removal, const struct kft_rule *rule)
{
	const char *a = removal->name, *b = rule->name;
	size_t fixed = min(strcspn(a, "*?["), strcspn(b, "*?["));

	/* A plain name also matches clones, so a glob may match it by a clone's suffix. */
	if (kft_is_glob(a) || kft_is_glob(b))
		return !strncmp(a, b, fixed);
	return kft_name_matches(a, b) || kft_name_matches(b, a);
}

/*
 * Drops the rules of @chain that @removal covers. Returns whether it may overlap others, in
 * which case the removal itself has to stay in the list.
 */
static bool remove_from(struct kft_rules *rules, struct hlist_head *chain,
			const struct kft_rule *removal)
{
	struct hlist_node *next;
	struct kft_rule *rule;
	bool needed = false;

	hlist_for_each_entry_safe(rule, next, chain, link) {
		if (covers(removal, rule))
			drop(rules, rule);
		else
			needed |= !rule->remove && may_overlap(removal, rule);
	}
	return needed;
}

static int apply_removal(struct kft_rules *rules, const struct kft_rule *removal)
{
	bool needed = remove_from(rules, &rules->globs, removal);
	unsigned int i;

	if (!kft_is_glob(removal->name))
		needed |= remove_from(rules, chain_of(rules, removal->name), removal);
	else
		for (i = 0; i < ARRAY_SIZE(rules->names); i++)
			needed |= remove_from(rules, &rules->names[i], removal);

	return needed ? append(rules, removal, removal->name) : 0;
}

static int apply(struct kft_rules *rules, const struct kft_rule *edit)
{
	struct kft_rule *same, rule = *edit;

	if (edit->remove)
		return apply_removal(rules, edit);
	same = find(rules, edit->name, edit->module, edit);
	if (same) {
		rule.prog = edit->prog ?: same->prog;
		drop(rules, same);
	}
	return append(rules, &rule, edit->name);
}

/* A removal with nothing before it removes nothing. */
static void drop_leading_removals(struct kft_rules *rules)
{
	struct kft_rule *rule, *next;

	list_for_each_entry_safe(rule, next, &rules->list, node) {
		if (!rule->remove)
			break;
		drop(rules, rule);
	}
}

struct kft_rules *kft_rules_edit(const struct kft_rules *rules, const struct kft_rules *edits)
{
	struct kft_rules *result = kft_rules_new();
	const struct kft_rule *rule;
	int err = 0;

	if (!result)
		return ERR_PTR(-ENOMEM);
	if (rules)
		list_for_each_entry(rule, &rules->list, node)
			err = err ?: append(result, rule, rule->name);
	list_for_each_entry(rule, &edits->list, node) {
		err = err ?: apply(result, rule);
		drop_leading_removals(result);
		cond_resched();
	}
	if (!err)
		return result;
	kft_rules_free(result);
	return ERR_PTR(err);
}

void kft_rule_show(struct seq_file *out, const struct kft_rule *rule)
{
	const char *module = module_of(rule);

	if (rule->remove)
		seq_putc(out, '!');
	if (!module[0] || strcmp(rule->name, "*"))
		seq_puts(out, rule->name);
	if (module[0])
		seq_printf(out, ":mod:%s", module);
	if (rule->prog)
		seq_printf(out, " {%s}", rule->prog->spec.text);
}
