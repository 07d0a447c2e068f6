/* SPDX-License-Identifier: GPL-2.0 */
/* A module's build id, which struct module has only with CONFIG_STACKTRACE_BUILD_ID. */
#ifndef KFT_BUILD_ID_H
#define KFT_BUILD_ID_H

#include <linux/module.h>

/*
 * Returns its size, or 0 if the module has none or it is in doubt. @module is in its COMING
 * notifier if @coming, and otherwise initialised.
 */
unsigned int kft_module_build_id(struct module *module, bool coming, u8 id[BUILD_ID_SIZE_MAX]);

#endif /* KFT_BUILD_ID_H */
