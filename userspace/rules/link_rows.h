/* SPDX-License-Identifier: GPL-2.0 */
/* Compiles links into the "+link" rows of the module's filter. */
#ifndef RULES_LINK_ROWS_H
#define RULES_LINK_ROWS_H

#include "control/settings.h"
#include "rules/link.h"

/*
 * Adds the rows for the links of @specs to the extras of @wanted. If its filter is empty, the left
 * function of each --link is added to that.
 */
int link_rows_compile(struct settings *wanted, const struct arg_specs *specs,
		      struct typedb *typedb);

#endif /* RULES_LINK_ROWS_H */
