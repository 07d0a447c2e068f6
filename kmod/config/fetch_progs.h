/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Compiles the fetch specs of rules into fetch programs, one for each distinct text. A program
 * stays until kftrace is unloaded, because old events and pending returns refer to it.
 */
#ifndef KFT_CONFIG_FETCH_PROGS_H
#define KFT_CONFIG_FETCH_PROGS_H

#include <linux/seq_file.h>

#include "probe/fetch.h"

/*
 * Returns the program for @text, which need not be terminated, or an ERR_PTR(). A parse error
 * points into @text. Needs kft_config_lock.
 */
const struct kft_fetch_prog *kft_fetch_prog_get(const char *text, size_t size,
						struct kft_parse_error *error);

/* Returns the fields of a layout, for kft_layout_next(), or NULL. These two need no lock. */
const char *kft_layout_fields(u32 layout);
void kft_layouts_show(struct seq_file *out);

void kft_fetch_progs_exit(void);

#endif /* KFT_CONFIG_FETCH_PROGS_H */
