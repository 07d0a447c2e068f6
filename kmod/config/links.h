/* SPDX-License-Identifier: GPL-2.0 */
/* The "+link" lines of the filter. Everything here needs kft_config_lock. */
#ifndef KFT_CONFIG_LINKS_H
#define KFT_CONFIG_LINKS_H

#include "probe/link.h"

typedef int kft_link_check(const struct kft_link *link, struct kft_parse_error *error);

/* Parses what follows "+link", and keeps the result for kft_link_find() if it passes @check. */
int kft_link_add(const char *text, kft_link_check *check, struct kft_parse_error *error);

const struct kft_link *kft_link_find(const char *text);

void kft_links_exit(void);

#endif /* KFT_CONFIG_LINKS_H */
