/* SPDX-License-Identifier: GPL-2.0 */
/* The ftrace callback that sees every traced call. Everything here needs kft_config_lock. */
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

/* Prepares the callback for the present settings. It must follow a change of options/stack. */
void kft_entry_tune(void);

#endif /* KFT_HOOKS_ENTRY_H */
