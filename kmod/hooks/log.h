/* SPDX-License-Identifier: GPL-2.0 */
/* Sees each line of the kernel's log in the context that prints it. It needs kft_config_lock. */
#ifndef KFT_HOOKS_LOG_H
#define KFT_HOOKS_LOG_H

#include <linux/types.h>

/* Attaches, unless it has already. Nothing is recorded until kft_log_commit(). */
int kft_log_prepare(void);

/* Records the log from now on, or detaches. */
void kft_log_commit(bool on);

#endif /* KFT_HOOKS_LOG_H */
