/* SPDX-License-Identifier: GPL-2.0 */
/* Hardware watchpoints for the watch trigger. Everything here needs kft_config_lock. */
#ifndef KFT_HOOKS_WATCH_H
#define KFT_HOOKS_WATCH_H

#include "probe/trigger.h"

/* Fails, with the reason in @error, if this kernel cannot have watchpoints. */
int kft_watch_check(struct kft_parse_error *error);

/* Looks up the variable that @trigger names, and sets @trigger->address and *@size. */
int kft_watch_find(struct kft_trigger *trigger, unsigned long *size, struct kft_parse_error *error);

/*
 * kft_watches_prepare() arms the watches of @next. It disarms one that only @before has if it
 * needs that watch's debug register. kft_watches_commit() disarms the remaining old ones.
 */
int kft_watches_prepare(const struct kft_triggers *before, const struct kft_triggers *next,
			struct kft_parse_error *error);
void kft_watches_commit(const struct kft_triggers *before, const struct kft_triggers *next);

void kft_watch_disarm(struct kft_trigger *trigger);

#endif /* KFT_HOOKS_WATCH_H */
