/* SPDX-License-Identifier: GPL-2.0 */
/* Warns of traced functions that have inlined copies, whose calls no tracer can see. */
#ifndef DIAGNOSE_INLINED_H
#define DIAGNOSE_INLINED_H

#include "control/settings.h"
#include "rules/arg_specs.h"

/*
 * Looks at the functions that are named without a glob, in the images that have DWARF. @functions
 * is the text of the module's file of that name, once @wanted has been applied.
 */
void inlined_warn(const struct settings *wanted, const struct arg_specs *specs,
		  const char *functions, struct typedb *typedb);

#endif /* DIAGNOSE_INLINED_H */
