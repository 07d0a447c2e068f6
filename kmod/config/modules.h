/* SPDX-License-Identifier: GPL-2.0 */
/* Follows other modules as they come and go, and has the hooks follow them. */
#ifndef KFT_MODULES_H
#define KFT_MODULES_H

#include <linux/atomic.h>

/* How often the hooks could not be changed for a module that came or went. */
extern atomic_t kft_modules_not_followed;

/* After kft_attach_init(). */
int kft_modules_init(void);

/* Removes every hook too, as none may stay on a module that nobody follows. */
void kft_modules_exit(void);

#endif /* KFT_MODULES_H */
