/* SPDX-License-Identifier: GPL-2.0 */
/* The warn, oops and panic triggers: hooks on the functions that begin those reports. */
#ifndef KFT_ALARMS_H
#define KFT_ALARMS_H

#include "trigger.h"

/* The first adds what @set needs, and the second removes what it does not. Need kft_config_lock. */
int kft_alarms_widen(const struct kft_triggers *set);
void kft_alarms_narrow(const struct kft_triggers *set);

#endif /* KFT_ALARMS_H */
