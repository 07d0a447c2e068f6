/* SPDX-License-Identifier: GPL-2.0 */
/* The "+link" lines of the filter. Everything here needs kft_config_lock. */
#ifndef KFT_CONFIG_LINKS_H
#define KFT_CONFIG_LINKS_H

#include "probe/link.h"

/* Parses what follows "+link", and keeps the result for kft_link_find(). */
int kft_link_add(const char *text, struct kft_parse_error *error);

const struct kft_link *kft_link_find(const char *text);

void kft_links_exit(void);

#endif /* KFT_CONFIG_LINKS_H */
