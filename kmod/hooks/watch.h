/* SPDX-License-Identifier: GPL-2.0 */
/* Hardware watchpoints for the watch trigger. Everything here needs kft_config_lock. */
#ifndef KFT_WATCH_H
#define KFT_WATCH_H

#include "probe/trigger.h"

/* Refuses if this kernel cannot have any. */
int kft_watch_check(struct kft_parse_error *error);

/* Sets the address of the variable that @trigger names, and *@size. */
int kft_watch_find(struct kft_trigger *trigger, unsigned long *size, struct kft_parse_error *error);

/*
 * Arms the watches of @next. One that only @before has is disarmed for this only if its
 * debug register is needed. kft_watches_commit() disarms the rest of those.
 */
int kft_watches_prepare(const struct kft_triggers *before, const struct kft_triggers *next,
			struct kft_parse_error *error);
void kft_watches_commit(const struct kft_triggers *before, const struct kft_triggers *next);

void kft_watch_disarm(struct kft_trigger *trigger);

#endif /* KFT_WATCH_H */
