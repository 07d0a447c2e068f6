/* SPDX-License-Identifier: GPL-2.0 */
/* The configuration from which the site table is built: the rules, triggers and options. */
#ifndef KFT_CONFIG_CONFIG_H
#define KFT_CONFIG_CONFIG_H

#include "probe/trigger.h"
#include "rules.h"

/* The files that hold lists of patterns. */
enum kft_list {
	KFT_FILTER,
	KFT_NOTRACE,
	KFT_ROOTS,
	KFT_LISTS
};

struct kft_config {
	struct kft_rules *lists[KFT_LISTS];
	struct kft_triggers *triggers;	/* may be NULL */
	bool graph;			/* these four are the files under options/ */
	bool args;
	bool count;
	bool wrap;
};

/* The configuration in force. Only attach.c changes it, under kft_config_lock. */
extern struct kft_config kft_config;

static inline bool kft_config_follows(const struct kft_config *config)
{
	const struct kft_rules *filter = config->lists[KFT_FILTER];

	return filter->follow && filter->count && config->graph && !config->count;
}

#endif /* KFT_CONFIG_CONFIG_H */
