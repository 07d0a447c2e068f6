/* SPDX-License-Identifier: GPL-2.0 */
/* Finds the known names that are nearest to a mistyped one, for "did you mean" messages. */
#ifndef BASE_SUGGESTIONS_H
#define BASE_SUGGESTIONS_H

#include "kmod/lib/portable.h"

#define SUGGESTIONS_MAX	3

/* Starts zeroed but for @wanted. */
struct suggestions {
	const char *wanted;
	const char *names[SUGGESTIONS_MAX];	/* the nearest first; borrowed */
	size_t distances[SUGGESTIONS_MAX];
	size_t count;
};

/* Keeps @name if it is among the nearest so far, and near enough to be worth a mention. */
void suggestions_offer(struct suggestions *suggestions, const char *name);

#endif /* BASE_SUGGESTIONS_H */
