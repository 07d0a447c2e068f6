/* SPDX-License-Identifier: GPL-2.0 */
/* Sets the sites of the entry callback in one step, even where ftrace takes one at a time. */
#ifndef KFT_HOOKS_FTRACE_FILTER_H
#define KFT_HOOKS_FTRACE_FILTER_H

#include <linux/ftrace.h>

/*
 * Makes @ips, in one step, the sites at which @func is called; none unhooks it. There is
 * one such callback, which must ignore a call unless kft_filter_is_live() says otherwise.
 * With @nearly_all, it may be called at every other site too.
 * On failure the sites stay as they were. Needs kft_config_lock.
 */
int kft_filter_set(ftrace_func_t func, unsigned long *ips, unsigned int count, bool nearly_all);

#ifdef KFT_HAVE_FTRACE_SET_FILTER_IPS
static __always_inline bool kft_filter_is_live(const struct ftrace_ops *ops)
{
	return true;
}
#else
extern void *kft_live_filter;

static __always_inline bool kft_filter_is_live(const struct ftrace_ops *ops)
{
	return likely(ops->private == READ_ONCE(kft_live_filter));
}
#endif

#endif /* KFT_HOOKS_FTRACE_FILTER_H */
