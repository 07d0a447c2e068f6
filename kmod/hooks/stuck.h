/* SPDX-License-Identifier: GPL-2.0 */
/* The stuck triggers: timers that look through the scopes for calls that are open too long. */
#ifndef KFT_HOOKS_STUCK_H
#define KFT_HOOKS_STUCK_H

#include "probe/trigger.h"

/*
 * The first does what can fail. The second runs the timers if @set, which may be NULL, has such a
 * trigger, and otherwise undoes the first. Both need kft_config_lock.
 */
int kft_stuck_prepare(const struct kft_triggers *set);
void kft_stuck_commit(const struct kft_triggers *set);

#endif /* KFT_HOOKS_STUCK_H */
