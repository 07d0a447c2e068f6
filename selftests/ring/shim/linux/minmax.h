/* SPDX-License-Identifier: GPL-2.0 */
#ifndef SHIM_LINUX_MINMAX_H
#define SHIM_LINUX_MINMAX_H

#include <linux/atomic.h>

/* The ring uses max() only on u64. */
static inline u64 max(u64 a, u64 b)
{
	return a > b ? a : b;
}

#endif /* SHIM_LINUX_MINMAX_H */
