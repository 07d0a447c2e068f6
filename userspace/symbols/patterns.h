/* SPDX-License-Identifier: GPL-2.0 */
/* Lists of function patterns, such as the values of -l and -n. */
#ifndef SYMBOLS_PATTERNS_H
#define SYMBOLS_PATTERNS_H

#include "base/memory.h"
#include "kmod/lib/pattern.h"

/* Starts zeroed. */
struct pattern_list {
	struct kft_pattern *patterns;	/* their pointers into the parsed line are NULL */
	size_t count;
};

static inline void patterns_free(struct pattern_list *list)
{
	free(list->patterns);
}

void patterns_append(struct pattern_list *list, struct kft_pattern pattern);

/* Adds the patterns of @argument, which may have several lines. A bad or empty one is an error. */
int patterns_add(struct pattern_list *list, const char *argument);

/*
 * Adds the patterns of @text that @keep accepts (all, if NULL), and passes over its extras. Returns
 * false if any pattern is bad.
 */
bool patterns_collect(struct pattern_list *list, const char *text,
		      bool (*keep)(const struct kft_pattern *pattern, const char *line));

/* @image is a module's name or KFT_KERNEL_NAME. */
bool pattern_matches(const struct kft_pattern *pattern, const char *name, const char *image);

/* The last matching pattern decides. If the first begins with '!', all other names match. */
bool patterns_match(const struct pattern_list *list, const char *name, const char *image);

#endif /* SYMBOLS_PATTERNS_H */
