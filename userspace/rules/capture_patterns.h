/* SPDX-License-Identifier: GPL-2.0 */
/* Collects the patterns from all the options of a capture that name functions. */
#ifndef RULES_CAPTURE_PATTERNS_H
#define RULES_CAPTURE_PATTERNS_H

#include "control/settings.h"
#include "rules/arg_specs.h"
#include "symbols/patterns.h"

enum {
	PATTERNS_FILTER		= 1 << 0,
	PATTERNS_ROOTS		= 1 << 1,
	PATTERNS_NOTRACE	= 1 << 2,
	PATTERNS_TRIGGERS	= 1 << 3,
	PATTERNS_TRACED		= PATTERNS_FILTER | PATTERNS_ROOTS | PATTERNS_TRIGGERS,
	PATTERNS_ALL		= PATTERNS_TRACED | PATTERNS_NOTRACE,
	/* Leaves out globs, '!' and compiled rules: only what the user has named remains. */
	PATTERNS_ONLY_NAMED	= 1 << 4,
};

/* Adds to @list the patterns of @wanted that @flags ask for, and those of @specs if not NULL. */
void capture_patterns(struct pattern_list *list, const struct settings *wanted,
		      const struct arg_specs *specs, unsigned int flags);

#endif /* RULES_CAPTURE_PATTERNS_H */
