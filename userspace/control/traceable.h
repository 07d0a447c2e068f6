/* SPDX-License-Identifier: GPL-2.0 */
/* The functions that the kernel can trace. The list is in tracefs, and needs no module. */
#ifndef CONTROL_TRACEABLE_H
#define CONTROL_TRACEABLE_H

#include "debuginfo/typedb.h"
#include "symbols/patterns.h"

struct traceable {
	const char *name;
	const char *module;	/* NULL for the kernel itself */
	/* Set by traceables_number(): it is the @nth of @count with this name in its image. */
	unsigned int nth, count;
};

struct traceables {
	struct traceable *functions;
	size_t count;
	char *text;		/* what the names point into */
};

static inline const char *image_of(const struct traceable *function)
{
	return function->module ?: KFT_KERNEL_NAME;
}

static inline bool traceable_matches(const struct traceable *function,
				     const struct kft_pattern *pattern)
{
	return pattern_matches(pattern, function->name, image_of(function));
}

int traceables_read(struct traceables *all);

/* Whether the module is loaded and can list just the functions that a pattern matches. */
bool traceables_can_be_asked(void);

/* Reads at least the functions that @list matches, and their clones. @list has no removals. */
int traceables_read_matching(struct traceables *all, const struct pattern_list *list);

void traceables_add(struct traceables *all, const char *name, const char *module);

/* Takes over @text, which is laid out as available_filter_functions is. */
void traceables_parse(struct traceables *all, char *text);

/* If @module is not loaded, adds the functions in its file. @module must outlive @all. */
void traceables_add_unloaded(struct traceables *all, struct typedb *typedb, const char *module);

void traceables_number(struct traceables *all);
void traceables_free(struct traceables *all);

#endif /* CONTROL_TRACEABLE_H */
