/* SPDX-License-Identifier: GPL-2.0 */
/* The modules that are installed for the running kernel, loaded or not. */
#ifndef DIAGNOSE_INSTALLED_H
#define DIAGNOSE_INSTALLED_H

#include "kmod/lib/pattern.h"

/*
 * Calls @visit with the files that may have what @pattern names, until it returns
 * true. Unpacking thousands takes minutes, so unless @pattern has a module, these
 * are the one that exports the name, and those named after its first word.
 */
bool installed_search(const struct kft_pattern *pattern,
		      bool (*visit)(const char *path, void *context), void *context);

#endif /* DIAGNOSE_INSTALLED_H */
