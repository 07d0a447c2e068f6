// SPDX-License-Identifier: GPL-2.0
#include <linux/delay.h>
#include <linux/mutex.h>

#include "cpu.h"
#include "epoch.h"

atomic_t kft_config_writes;

static DEFINE_MUTEX(lock);
static unsigned int changes;	/* how many are under way */

/* A CLOCK record lasts a millisecond at most, so after this every event has the new epoch. */
static void step(void)
{
	WRITE_ONCE(kft_live.epoch, kft_live.epoch + 1);
	usleep_range(1100, 1500);
}

void kft_epoch_begin(void)
{
	mutex_lock(&lock);
	if (!changes++)
		step();
	mutex_unlock(&lock);
}

void kft_epoch_end(void)
{
	mutex_lock(&lock);
	if (!--changes)
		step();
	mutex_unlock(&lock);
}
