/* SPDX-License-Identifier: GPL-2.0 */
/* Compiles prototypes and argument specs into rules with fetch specs for the module's filter. */
#ifndef RULES_COMPILER_H
#define RULES_COMPILER_H

#include "control/settings.h"
#include "rules/arg_specs.h"

/* The fetch spec of every compiled rule begins like this. */
#define COMPILED_RULE	"{ exact"

/*
 * Appends to the filter of @wanted the functions that @specs name, and a rule for each selected
 * function that needs more or less than all argument registers. Compiles the triggers and the
 * links too. If @typedb is NULL, it uses a type database of its own.
 */
int compiler_run(struct settings *wanted, const struct arg_specs *specs, struct typedb *typedb);

#endif /* RULES_COMPILER_H */
