/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The settings of rules, one copy of each text. They stay until the module goes,
 * since old events and pending returns refer to them.
 */
#ifndef KFT_FETCH_PROGS_H
#define KFT_FETCH_PROGS_H

#include <linux/seq_file.h>

#include "probe/fetch.h"

/* Needs kft_config_lock. A refusal points into @text, which need not be terminated. */
const struct kft_fetch_prog *kft_fetch_prog_get(const char *text, size_t size, struct kft_parse_error *error);

/* The fields of a layout, for kft_layout_next(); or NULL. These two need no lock. */
const char *kft_layout_fields(u32 layout);
void kft_layouts_show(struct seq_file *out);

void kft_fetch_progs_exit(void);

#endif /* KFT_FETCH_PROGS_H */
