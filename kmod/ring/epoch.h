/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The epoch is a number in each CLOCK record that changes whenever the choice of what is
 * recorded does. A reader that sees it change knows that calls may have begun or ended
 * unrecorded, and so does not nest later calls beneath an old entry.
 */
#ifndef KFT_RING_EPOCH_H
#define KFT_RING_EPOCH_H

#include <linux/atomic.h>

/* Counts the accepted writes to settings, so that a recorder can tell of others' writes. */
extern atomic_t kft_config_writes;

/* Call these before and after any such change. Each sleeps for a millisecond or two. */
void kft_epoch_begin(void);
void kft_epoch_end(void);

#endif /* KFT_RING_EPOCH_H */
