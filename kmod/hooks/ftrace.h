/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Registers ftrace_ops, and deals with the two ways in which ftrace can stop working: the
 * sysctl kernel.ftrace_enabled is set to 0, or ftrace shuts itself down after an error. All
 * functions but kft_ftrace_exit() need kft_config_lock.
 */
#ifndef KFT_HOOKS_FTRACE_H
#define KFT_HOOKS_FTRACE_H

#include <linux/ftrace.h>

/* Registers @ops, whose filter must not be empty. From then on, ftrace_enabled stays at 1. */
int kft_ftrace_register(struct ftrace_ops *ops);

/* Zeroes @ops, and registers it with @callback and @flags on the kernel's function @name. */
int kft_ftrace_hook(struct ftrace_ops *ops, const char *name, ftrace_func_t callback,
		    unsigned long flags);

/* Unregisters @ops and frees its filter, so that it can be zeroed and used again. */
int kft_ftrace_unregister(struct ftrace_ops *ops);

/* Returns 0 if a hook can be registered now, or else the error that registering would give. */
int kft_ftrace_check(void);

/* Does not return if a hook that could not be removed may still call into this module. */
void kft_ftrace_exit(void);

#endif /* KFT_HOOKS_FTRACE_H */
