/* SPDX-License-Identifier: GPL-2.0 */
/* The modules that are installed for the running kernel, loaded or not. */
#ifndef DIAGNOSE_INSTALLED_H
#define DIAGNOSE_INSTALLED_H

#include "kmod/lib/pattern.h"

/*
 * Calls @visit with each file that may have the function, until it returns true. Decompressing all
 * modules would take minutes. So unless @pattern names a module, it tries only the module that
 * exports the function, or else those that are named after the function's prefix.
 */
bool installed_search(const struct kft_pattern *pattern,
		      bool (*visit)(const char *path, void *context), void *context);

#endif /* DIAGNOSE_INSTALLED_H */
