/* SPDX-License-Identifier: GPL-2.0 */
/* Finds a module's build id, which struct module has only with CONFIG_STACKTRACE_BUILD_ID. */
#ifndef KFT_SYMBOLS_BUILD_ID_H
#define KFT_SYMBOLS_BUILD_ID_H

#include <linux/module.h>

/*
 * Copies the build id to @id and returns its size, or 0 if the module has none or it is
 * ambiguous. If @coming, @module must be in its COMING notifier, and otherwise initialised.
 */
unsigned int kft_module_build_id(struct module *module, bool coming, u8 id[BUILD_ID_SIZE_MAX]);

#endif /* KFT_SYMBOLS_BUILD_ID_H */
