/* SPDX-License-Identifier: GPL-2.0 */
/* Which functions the rules and triggers mean. Everything here needs kft_config_lock. */
#ifndef KFT_RESOLVE_H
#define KFT_RESOLVE_H

#include "config.h"
#include "symbols/images.h"

/* Beside one bit for each list, kft_symbol.marks has these. */
#define KFT_MATCH_NAMED	BIT(KFT_LISTS)		/* asked for by name, and not by a glob */
#define KFT_MATCH_BLACKLIST	BIT(KFT_LISTS + 1)	/* part of how returns are hooked */
#define KFT_MATCH_IRQ_ENTRY	BIT(KFT_LISTS + 2)
#define KFT_MATCH_ON_CALL	BIT(KFT_LISTS + 3)	/* by a trigger */
#define KFT_MATCH_ON_RETURN	BIT(KFT_LISTS + 4)
#define KFT_MATCH_NO_RETURN	BIT(KFT_LISTS + 5)	/* its return cannot be hooked safely */

/*
 * Sets the marks, triggers and recipes of every loaded symbol, and notes in each
 * rule whether it is pending.
 */
int kft_resolve(const struct kft_config *config);

/* Whether a rule of @config matches a function of @image, or once did. */
bool kft_config_concerns(const struct kft_config *config, const struct kft_image *image);

/* Refuses @pattern unless it matches a site or waits for a module. */
int kft_pattern_check(const struct kft_pattern *pattern, struct kft_parse_error *error);

/* Whether some function's name begins with @prefix. */
bool kft_name_may_continue(const char *prefix);

#endif /* KFT_RESOLVE_H */
