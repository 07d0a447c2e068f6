/* SPDX-License-Identifier: GPL-2.0 */
/* Follows other modules as they are loaded and unloaded, and updates the hooks to match. */
#ifndef KFT_CONFIG_MODULES_H
#define KFT_CONFIG_MODULES_H

#include <linux/atomic.h>

/* How often the hooks could not be changed for a module that came or went. */
extern atomic_t kft_modules_not_followed;

/* Must come after kft_attach_init(). */
int kft_modules_init(void);

/* Also removes every hook, since a module could now be unloaded with a hook left on it. */
void kft_modules_exit(void);

#endif /* KFT_CONFIG_MODULES_H */
