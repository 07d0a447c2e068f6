/* SPDX-License-Identifier: GPL-2.0 */
/* Catches a mistyped module in a capture's patterns, which would wait for that module for ever. */
#ifndef DIAGNOSE_MODULE_NAMES_H
#define DIAGNOSE_MODULE_NAMES_H

#include "control/settings.h"
#include "rules/arg_specs.h"

/*
 * Refuses a name that is surely a mistake, and warns of one that may be. Any other name is taken
 * for a module that will be loaded later. @command is the workload, which may name a module's file,
 * or NULL.
 */
int module_names_check(const struct settings *wanted, const struct arg_specs *specs,
		       char *const *command);

#endif /* DIAGNOSE_MODULE_NAMES_H */
