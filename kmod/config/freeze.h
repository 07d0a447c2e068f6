/* SPDX-License-Identifier: GPL-2.0 */
/* Shows and ends the freeze that a trigger has caused. All but kft_is_frozen() may sleep. */
#ifndef KFT_CONFIG_FREEZE_H
#define KFT_CONFIG_FREEZE_H

#include "probe/trigger.h"

static inline bool kft_is_frozen(void)
{
	return test_bit(KFT_SLOW_FROZEN, &kft_live.slow_flags);
}

/* Called for a trigger that has been disarmed. If its after= is being counted, freezes now. */
void kft_freeze_on_disarm(const struct kft_trigger *trigger);

/* Waits for the events that were being written when recording stopped, for those who will read. */
void kft_wait_for_last_events(void);

/* If the ring is frozen, calls @show with the event of the trigger that froze it. */
void kft_freeze_show(void (*show)(const struct kft_event *event, void *data), void *data);

void kft_freeze_resume(void);

#endif /* KFT_CONFIG_FREEZE_H */
