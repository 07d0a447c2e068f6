/* SPDX-License-Identifier: GPL-2.0 */
/* Catches a mistyped module in a capture's patterns, which would wait for that module for ever. */
#ifndef DIAGNOSE_MODULE_NAMES_H
#define DIAGNOSE_MODULE_NAMES_H

#include "control/settings.h"
#include "rules/arg_specs.h"

/*
 * Refuses a known module's name in the wrong case, and warns of one that is near a known name. Any
 * other is taken for a module that will be loaded later. @command is the workload, which may name a
 * module's file, or NULL.
 */
int module_names_check(const struct settings *wanted, const struct arg_specs *specs,
		       char *const *command);

#endif /* DIAGNOSE_MODULE_NAMES_H */
