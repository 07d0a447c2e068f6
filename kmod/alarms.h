/* SPDX-License-Identifier: GPL-2.0 */
/* The warn, oops and panic triggers: hooks on the functions that begin those reports. */
#ifndef KFT_ALARMS_H
#define KFT_ALARMS_H

#include "trigger.h"

/* Hooks them if @set has any of the three, else unhooks. Needs kft_config_lock. */
int kft_alarms_set(const struct kft_triggers *set);

#endif /* KFT_ALARMS_H */
