/* SPDX-License-Identifier: GPL-2.0 */
/* ftrace's two ways of being off: the ftrace_enabled sysctl, and having died. */
#ifndef KFT_FTRACE_H
#define KFT_FTRACE_H

#include <linux/ftrace.h>

/* All but the last need kft_config_lock. */

/* Registers @ops, whose filter must not be empty. While it is, ftrace_enabled stays 1. */
int kft_ftrace_register(struct ftrace_ops *ops);

/* Also frees the filter, so that @ops can be zeroed and used again. */
int kft_ftrace_unregister(struct ftrace_ops *ops);

/* A hook could not be removed: pins the module for good. */
void kft_ftrace_stuck(void);

/* Keeps ftrace_enabled at 1 for hooks that cannot see to that themselves. */
int kft_ftrace_hold(bool on);

/* 0 if a hook can be registered, else what registering would return. */
int kft_ftrace_check(void);

/* Does not return if a hook that could not be removed may still call into this module. */
void kft_ftrace_exit(void);

#endif /* KFT_FTRACE_H */
