/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Tells readers, through CLOCK records, that the choice of what is recorded has
 * changed, so that they do not take an old entry for a call that went unrecorded.
 */
#ifndef KFT_EPOCH_H
#define KFT_EPOCH_H

#include <linux/atomic.h>

/* Counts the accepted writes to settings, so that a recorder can tell of others' writes. */
extern atomic_t kft_config_writes;

/* Around any such change. They sleep for a millisecond or two. */
void kft_epoch_begin(void);
void kft_epoch_end(void);

#endif /* KFT_EPOCH_H */
