/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Wakes waiting readers every few milliseconds. Writers run where nothing may be
 * woken, and this way they need not even ask whether anyone waits.
 */
#ifndef KFT_TICKER_H
#define KFT_TICKER_H

#include <linux/poll.h>

/* For a poll method: @file is polled again at the next tick. */
void kft_ticker_poll(struct file *file, struct poll_table_struct *table);

/* For a read with nothing to give: sleeps a tick, or returns -EAGAIN or -ERESTARTSYS. */
int kft_ticker_wait(const struct file *file);

void kft_ticker_exit(void);

#endif /* KFT_TICKER_H */
