/* SPDX-License-Identifier: GPL-2.0 */
/* Parses the option --by of "profile". */
#ifndef COMMANDS_PROFILE_BY_H
#define COMMANDS_PROFILE_BY_H

#include "calls/groups.h"

/*
 * Adds @argument, which is [FUNC:]EXPR, to @grouping. Without FUNC it is about @hist, which is the
 * value of --hist or NULL, or else about the one pattern of -l. Returns -1 for wrong usage.
 */
int grouping_parse(struct grouping *grouping, const char *argument, const char *hist,
		   const struct selection *selection);

#endif /* COMMANDS_PROFILE_BY_H */
