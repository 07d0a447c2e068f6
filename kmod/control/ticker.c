// SPDX-License-Identifier: GPL-2.0
#include <linux/sched/signal.h>
#include <linux/workqueue.h>

#include "ticker.h"

#define TICK_MS	5

static DECLARE_WAIT_QUEUE_HEAD(pollers);

static void on_tick(struct work_struct *work)
{
	wake_up_interruptible_all(&pollers);
}

static DECLARE_DELAYED_WORK(tick, on_tick);

void kft_ticker_poll(struct file *file, struct poll_table_struct *table)
{
	poll_wait(file, &pollers, table);
	queue_delayed_work(system_highpri_wq, &tick, msecs_to_jiffies(TICK_MS));
}

int kft_ticker_wait(const struct file *file)
{
	if (file->f_flags & O_NONBLOCK)
		return -EAGAIN;
	schedule_timeout_interruptible(msecs_to_jiffies(TICK_MS));
	return signal_pending(current) ? -ERESTARTSYS : 0;
}

void kft_ticker_exit(void)
{
	cancel_delayed_work_sync(&tick);
}
