/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The ftrace hooks on the kernel's functions that queue or cancel an object, for what no tracepoint
 * shows. Everything here needs kft_config_lock.
 */
#ifndef KFT_HOOKS_QUEUEING_H
#define KFT_HOOKS_QUEUEING_H

/* @traced_runs has BIT(via) for each mechanism whose runs a tracepoint shows. */
int kft_queueing_hook(unsigned int traced_runs);
void kft_queueing_unhook(void);

/* Whether this kernel has a function to hook that queues objects of @via. */
bool kft_queueing_is_seen(unsigned int via);

#endif /* KFT_HOOKS_QUEUEING_H */
