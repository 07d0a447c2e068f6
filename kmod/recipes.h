/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The settings of rules, one copy of each text. They stay until the module goes,
 * since old events and pending returns refer to them.
 */
#ifndef KFT_RECIPES_H
#define KFT_RECIPES_H

#include <linux/seq_file.h>

#include "lib/fetch_spec.h"

struct kft_recipe {
	struct kft_fetch_spec settings;
	u32 layout;		/* of its entry's values; that of its return's is the next */
	char *layouts[2];	/* as names/layouts has them, or NULL */
	struct hlist_node link;
};

/* Needs kft_config_lock. A refusal points into @text, which need not be terminated. */
const struct kft_recipe *kft_recipe_get(const char *text, size_t size, struct kft_parse_error *error);

/* The fields of a layout, for kft_layout_next(); or NULL. These two need no lock. */
const char *kft_layout_fields(u32 layout);
void kft_layouts_show(struct seq_file *out);

void kft_recipes_exit(void);

#endif /* KFT_RECIPES_H */
