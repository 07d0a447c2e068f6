/* SPDX-License-Identifier: GPL-2.0 */
/* The ftrace_ops that sees function entries. */
#ifndef KFT_ENTRY_H
#define KFT_ENTRY_H

#include "probe/sites.h"

/*
 * A change of table is made in two halves, so that no call is missed and a
 * failure changes nothing: hook what @next adds, publish it, unhook the rest.
 * Both run under kft_config_lock.
 */
int kft_entry_prepare(const struct kft_sites *now, const struct kft_sites *next);
void kft_entry_commit(const struct kft_sites *before, const struct kft_sites *now);

/* Has the sites with a return hook get the entry hook as well, or no longer. */
int kft_entry_cover_all(bool on);

#endif /* KFT_ENTRY_H */
