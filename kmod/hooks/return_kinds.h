/* SPDX-License-Identifier: GPL-2.0 */
/* Chooses, among the kinds of return hook that this kernel has, the one to use. */
#ifndef KFT_HOOKS_RETURN_KINDS_H
#define KFT_HOOKS_RETURN_KINDS_H

#include "return_ops.h"

/* The chosen kind. If the kernel has none, its @max_sites is 0. */
extern const struct kft_return_ops *kft_return_ops;

/* Chooses the kind that the module parameter names, or else the first that works. */
int kft_return_ops_choose(void);

#endif /* KFT_HOOKS_RETURN_KINDS_H */
