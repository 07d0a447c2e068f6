/* SPDX-License-Identifier: GPL-2.0 */
/* Function patterns given as arguments. */
#ifndef COMMANDS_PATTERNS_H
#define COMMANDS_PATTERNS_H

#include "kmod/pattern.h"

/* Starts zeroed. The caller frees @patterns. */
struct pattern_list {
	struct kft_pattern *patterns;	/* without their pointers into the line */
	size_t count;
};

/* Adds the patterns of @argument, which may have several lines and must have a pattern. */
int patterns_add(struct pattern_list *list, const char *argument);

#endif /* COMMANDS_PATTERNS_H */
