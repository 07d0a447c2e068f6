// SPDX-License-Identifier: GPL-2.0
#include <linux/delay.h>

#include "freeze.h"
#include "ring/epoch.h"

/* Keeps a resume from letting another trigger fire while the fired one is being read. */
static DEFINE_MUTEX(lock);

void kft_freeze_on_disarm(const struct kft_trigger *trigger)
{
	mutex_lock(&lock);
	if (kft_slow_flags() & BIT(KFT_SLOW_AFTER) && kft_fired_trigger() == trigger)
		kft_freeze_now();
	mutex_unlock(&lock);
}

void kft_wait_for_last_events(void)
{
	/* A stuck call may spin with preemption off, and no grace period would then end. */
	if (kft_slow_flags() & BIT(KFT_SLOW_FROZEN) && kft_fired_kind() == KFT_ON_STUCK)
		msleep(20);
	else
		kft_wait_for_writers();
}

void kft_freeze_show(void (*show)(const struct kft_event *event, void *data), void *data)
{
	mutex_lock(&lock);
	if (kft_slow_flags() & BIT(KFT_SLOW_FROZEN)) {
		kft_wait_for_last_events();
		show(kft_fired_event(), data);
	}
	mutex_unlock(&lock);
}

void kft_freeze_resume(void)
{
	mutex_lock(&lock);
	if (kft_is_frozen()) {
		kft_wait_for_writers();
		kft_trigger_flush_stop();
		kft_epoch_begin();
		kft_epoch_end();
		kft_trigger_rearm();
	}
	mutex_unlock(&lock);
}
