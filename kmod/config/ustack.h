/* SPDX-License-Identifier: GPL-2.0 */
/* The extra "+ustack [KB]", which asks for the user stack of each outermost call. */
#ifndef KFT_CONFIG_USTACK_H
#define KFT_CONFIG_USTACK_H

#include "extras.h"

/* How many bytes of a stack @filter asks for, or 0. */
u32 kft_ustack_size(const struct kft_rules *filter);

#endif /* KFT_CONFIG_USTACK_H */
