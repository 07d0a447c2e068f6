/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Wakes waiting readers every few milliseconds, so that they look for new events. Events are
 * written in contexts that cannot wake a task, and this way a writer need not even check
 * whether anyone waits.
 */
#ifndef KFT_CONTROL_TICKER_H
#define KFT_CONTROL_TICKER_H

#include <linux/poll.h>

/* For a poll method: @file is polled again at the next tick. */
void kft_ticker_poll(struct file *file, struct poll_table_struct *table);

/* For a read that has no data: sleeps for a tick and returns 0, -EAGAIN or -ERESTARTSYS. */
int kft_ticker_wait(const struct file *file);

void kft_ticker_exit(void);

#endif /* KFT_CONTROL_TICKER_H */
