/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The lists of rules that the files filter, notrace and roots hold. A later rule overrides an
 * earlier one. An edit makes a new list and leaves the old one as it was.
 */
#ifndef KFT_CONFIG_RULES_H
#define KFT_CONFIG_RULES_H

#include <linux/list.h>
#include <linux/seq_file.h>

#include "fetch_progs.h"
#include "lib/pattern.h"

#define KFT_RULES_MAX		100000
#define KFT_RULE_CHAIN_BITS	10

struct kft_rule {
	struct list_head node;		/* in kft_rules.list */
	struct hlist_node link;		/* in kft_rules.globs, or a chain of kft_rules.names */
	const struct kft_fetch_prog *prog;	/* NULL if it has no fetch spec */
	bool remove;			/* a removal: it was written with '!' */
	bool pending;			/* it matched nothing when sites were last built */
	char module[KFT_MODULE_MAX];	/* as written after ":mod:", or empty */
	char found_in[KFT_MODULE_MAX];	/* the module where it last matched */
	char name[];
};

/* A line that begins with '+'. See extras.h. */
struct kft_extra {
	struct list_head node;		/* in kft_rules.extras */
	const struct kft_extra_kind *kind;
	bool remove;			/* only among edits: it was written with '!' */
	char argument[];		/* the rest of the line */
};

struct kft_rules {
	struct list_head extras;	/* only the filter has any */
	bool sched, follow;		/* what those ask of the site table */
	struct list_head list;		/* every rule, in order */
	unsigned int count;
	struct hlist_head globs;	/* the rules whose name is a glob */
	struct hlist_head names[1 << KFT_RULE_CHAIN_BITS];	/* the others, by kft_name_hash() */
};

static inline bool kft_rule_is_exact(const struct kft_rule *rule)
{
	return rule->prog && rule->prog->spec.exact;
}

static inline unsigned int kft_rule_nth(const struct kft_rule *rule)
{
	return rule->prog ? rule->prog->spec.nth : 0;
}

struct kft_rules *kft_rules_new(void);
void kft_rules_free(struct kft_rules *rules);

/* Appends @pattern to @edits, for kft_rules_edit() to apply. Returns 0, -ENOMEM or -E2BIG. */
int kft_rules_stage(struct kft_rules *edits, const struct kft_pattern *pattern,
		    const struct kft_fetch_prog *prog);

/*
 * Returns a new list, or an ERR_PTR(): @rules, which may be NULL, with @edits applied. Rules
 * that no longer have any effect are left out.
 */
struct kft_rules *kft_rules_edit(const struct kft_rules *rules, const struct kft_rules *edits);

bool kft_rules_contain(const struct kft_rules *rules, const struct kft_pattern *pattern);

/* Prints @rule in a form that can be written back. */
void kft_rule_show(struct seq_file *out, const struct kft_rule *rule);

#endif /* KFT_CONFIG_RULES_H */
