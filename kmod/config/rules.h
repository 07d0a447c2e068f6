/* SPDX-License-Identifier: GPL-2.0 */
/* Lists of patterns, as filter and notrace hold them. A later rule overrides an earlier. */
#ifndef KFT_RULES_H
#define KFT_RULES_H

#include <linux/list.h>
#include <linux/seq_file.h>

#include "fetch_progs.h"
#include "lib/pattern.h"

#define KFT_RULES_MAX		100000
#define KFT_RULE_CHAIN_BITS	10

struct kft_rule {
	struct list_head node;
	struct hlist_node link;
	const struct kft_fetch_prog *prog;	/* NULL without braces */
	bool remove;
	bool pending;			/* it matched nothing when sites were last built */
	char module[KFT_MODULE_MAX];
	char found_in[KFT_MODULE_MAX];	/* the module where it last matched */
	char name[];
};

struct kft_rules {
	struct list_head list;
	unsigned int count;
	struct hlist_head globs;
	struct hlist_head names[1 << KFT_RULE_CHAIN_BITS];
};

static inline bool kft_rule_is_exact(const struct kft_rule *rule)
{
	return rule->prog && rule->prog->spec.exact;
}

struct kft_rules *kft_rules_new(void);
void kft_rules_free(struct kft_rules *rules);

/* Adds @pattern as it is, to be applied later. Returns 0, -ENOMEM or -E2BIG. */
int kft_rules_stage(struct kft_rules *edits, const struct kft_pattern *pattern,
		    const struct kft_fetch_prog *prog);

/* A new list: @rules (or none, if NULL) after @edits, with no rule that has no effect. */
struct kft_rules *kft_rules_edit(const struct kft_rules *rules, const struct kft_rules *edits);

bool kft_rules_contain(const struct kft_rules *rules, const struct kft_pattern *pattern);

/* Prints @rule in a form that can be written back. */
void kft_rule_show(struct seq_file *out, const struct kft_rule *rule);

#endif /* KFT_RULES_H */
