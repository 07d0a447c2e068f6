/* SPDX-License-Identifier: GPL-2.0 */
/* Which calls a recording would hold, had they been made: what its silence proves. */
#ifndef CALLS_COVERAGE_H
#define CALLS_COVERAGE_H

#include "base/bytes.h"
#include "symbols/patterns.h"

struct coverage {
	const struct bytes *metadata;
	char *text;
	char **attached;	/* "name" or "name [module]", sorted; they point into @text */
	size_t nr_attached;
	struct pattern_list pending, filter, notrace, conditional, roots;
	u64 max_depth;		/* 0 for none */
	bool some_tasks;
	bool some_calls;	/* it ended after a number of them */
	bool is_dump;		/* so the rules may have changed while it was made */
	bool damaged;		/* a part of it is unreadable */

	/* A reader that has left calls out says so here. */
	const struct pattern_list *chosen, *chosen_roots;
	bool blind;		/* calls of any function may be missing */
};

/* @metadata, a recording's header, must outlast @coverage. */
void coverage_read(struct coverage *coverage, const struct bytes *metadata);
void coverage_free(struct coverage *coverage);

/*
 * Whether every call of a function was recorded, where any was. @module is NULL for
 * the kernel's own. @hookable says that its binary shows an ftrace site in it.
 */
bool coverage_has(const struct coverage *coverage, const char *name, const char *module,
		  bool hookable, bool called);

/* Whether calls count only inside those of some roots, and whether a function is such a root. */
bool coverage_is_rooted(const struct coverage *coverage);
bool coverage_has_root(const struct coverage *coverage, const char *name, const char *module);

#endif /* CALLS_COVERAGE_H */
