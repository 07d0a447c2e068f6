/* SPDX-License-Identifier: GPL-2.0 */
/* A function can have several names, but ftrace, the module and a recording know only the first. */
#ifndef RULES_ALIASES_H
#define RULES_ALIASES_H

#include "control/settings.h"
#include "rules/arg_specs.h"

/*
 * Rewrites the patterns of @wanted and of @specs that use another name to use the first.
 * @typedb supplies the modules that are not loaded, and may be NULL.
 */
void aliases_resolve(struct settings *wanted, const struct arg_specs *specs, struct typedb *typedb);

#endif /* RULES_ALIASES_H */
