/* SPDX-License-Identifier: GPL-2.0 */
/* Turns patterns, prototypes and expressions into the filter's rules with braces. */
#ifndef RULES_COMPILER_H
#define RULES_COMPILER_H

#include "control/settings.h"
#include "rules/arg_specs.h"

/* How the braces of each compiled rule begin. */
#define COMPILED_RULE	"{ exact"

/*
 * Appends to the filter of @wanted the functions of @wishes, and a rule for each
 * selected function that needs more than its registers. Compiles its triggers too.
 */
int compiler_run(struct settings *wanted, const struct wishes *wishes, struct typedb *typedb);

#endif /* RULES_COMPILER_H */
