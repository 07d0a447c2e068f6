/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Allocates and frees the table of scopes, together with the hooks that release the scopes of
 * a task which exits or oopses inside traced calls. Both functions need kft_config_lock, and
 * do nothing if their work is already done.
 */
#ifndef KFT_HOOKS_TASK_EXIT_H
#define KFT_HOOKS_TASK_EXIT_H

int kft_scopes_start(void);
void kft_scopes_stop(void);

#endif /* KFT_HOOKS_TASK_EXIT_H */
