/* SPDX-License-Identifier: GPL-2.0 */
/* Builds the site table from the rules. Everything here needs kft_config_lock. */
#ifndef KFT_CONFIG_SITE_TABLE_H
#define KFT_CONFIG_SITE_TABLE_H

#include "config.h"
#include "probe/sites.h"

/* Returns a table that has no hooks yet, &kft_no_sites if nothing is to be traced, or an error. */
struct kft_sites *kft_sites_build(const struct kft_config *config);
void kft_sites_free(struct kft_sites *sites);

/* Applies options/args to a table, which may be the live one. */
void kft_sites_set_args(struct kft_sites *sites, bool on);

/* Whether a slow or error trigger can never fire, as none of its functions has a return hook. */
bool kft_sites_have_unhooked_trigger(const struct kft_sites *sites);

/*
 * Retires the sites whose code has been unloaded, so that no call can match them any more.
 * Returns whether there were any.
 */
bool kft_sites_retire_unloaded(struct kft_sites *sites);

#endif /* KFT_CONFIG_SITE_TABLE_H */
