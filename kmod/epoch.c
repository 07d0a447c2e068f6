// SPDX-License-Identifier: GPL-2.0
#include <linux/delay.h>
#include <linux/mutex.h>

#include "cpu.h"
#include "epoch.h"

/* Taken before kft_config_lock. */
static DEFINE_MUTEX(lock);

/* No CLOCK record serves for more than a millisecond. */
static void step(void)
{
	WRITE_ONCE(kft_live.epoch, kft_live.epoch + 1);
	usleep_range(1100, 1500);
}

void kft_epoch_begin(void)
{
	mutex_lock(&lock);
	step();
}

void kft_epoch_end(void)
{
	step();
	mutex_unlock(&lock);
}
