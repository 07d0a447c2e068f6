/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Resolves the rules and triggers to the functions that they match. Everything here needs
 * kft_config_lock.
 */
#ifndef KFT_CONFIG_RESOLVE_H
#define KFT_CONFIG_RESOLVE_H

#include "config.h"
#include "symbols/images.h"

/* kft_symbol.matches has BIT(list) for each list that selects the function, and these bits. */
#define KFT_MATCH_NAMED		BIT(KFT_LISTS)		/* by its name, and not by a glob */
#define KFT_MATCH_BLACKLIST	BIT(KFT_LISTS + 1)	/* it is part of the return hooks */
#define KFT_MATCH_IRQ_ENTRY	BIT(KFT_LISTS + 2)	/* it is interrupt entry or exit code */
#define KFT_MATCH_ON_CALL	BIT(KFT_LISTS + 3)	/* it has a call trigger */
#define KFT_MATCH_ON_RETURN	BIT(KFT_LISTS + 4)	/* it has a slow or error trigger */
#define KFT_MATCH_NO_RETURN	BIT(KFT_LISTS + 5)	/* its return cannot be hooked safely */
#define KFT_MATCH_HANDOFF	BIT(KFT_LISTS + 6)	/* following needs it to be traced */

/*
 * Fills in the matches, triggers and progs of every loaded kft_symbol, and notes in each rule
 * whether it is pending.
 */
int kft_resolve(const struct kft_config *config);

/* Gives @sites, which holds what kft_resolve() has matched, the links of @filter. */
void kft_resolve_links(const struct kft_rules *filter, struct kft_sites *sites);

/* Whether a rule or trigger matches a function of @image, or a rule last matched in that module. */
bool kft_config_matches_image(const struct kft_config *config, const struct kft_image *image);

/* Rejects @pattern unless it matches a traceable function or names a module that is not loaded. */
int kft_pattern_check(const struct kft_pattern *pattern, struct kft_parse_error *error);

/* Whether some function's name begins with @prefix. */
bool kft_name_may_continue(const char *prefix);

#endif /* KFT_CONFIG_RESOLVE_H */
