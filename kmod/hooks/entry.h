/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The entry hook: the ftrace callback that sees the calls of each site which has no return
 * hook. Everything here needs kft_config_lock.
 */
#ifndef KFT_HOOKS_ENTRY_H
#define KFT_HOOKS_ENTRY_H

#include "probe/sites.h"

/*
 * The site table is changed in three steps, so that no call is missed and a failure changes
 * nothing. kft_entry_prepare() hooks the sites that @next adds, the caller publishes @next,
 * and kft_entry_commit() unhooks the sites that are no longer needed.
 */
int kft_entry_prepare(const struct kft_sites *now, const struct kft_sites *next);
void kft_entry_commit(const struct kft_sites *before, const struct kft_sites *now);

/* While @on, the sites that have a return hook get the entry hook as well. */
int kft_entry_cover_all(bool on);

#endif /* KFT_HOOKS_ENTRY_H */
