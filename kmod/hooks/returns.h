/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Sets up what a scoped site table needs: the scopes, the kretprobe, and the hooks that follow
 * the tasks which come and go. Both functions need kft_config_lock, and do nothing if their work
 * is already done.
 */
#ifndef KFT_HOOKS_RETURNS_H
#define KFT_HOOKS_RETURNS_H

int kft_returns_start(void);

/* The live table must not be scoped, and kft_fast_paths_reset() must have been called since. */
void kft_returns_stop(void);

#endif /* KFT_HOOKS_RETURNS_H */
