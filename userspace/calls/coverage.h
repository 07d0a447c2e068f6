/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Works out which calls a recording would hold had they been made, and so what their absence
 * proves.
 */
#ifndef CALLS_COVERAGE_H
#define CALLS_COVERAGE_H

#include "calls/pruning.h"

struct coverage {
	const struct bytes *metadata;
	char *text;
	char **attached;	/* "name" or "name [module]", sorted; they point into @text */
	size_t nr_attached;
	struct pattern_list pending, filter, notrace, conditional, roots;
	u64 max_depth;		/* 0 for none */
	bool some_tasks;
	bool some_calls;	/* only a number of calls, or a span of time, was recorded */
	bool is_dump;		/* it is a dump, so the rules may have changed meanwhile */
	bool damaged;		/* a part of it is unreadable */

	/* A reader that has selected only some calls says so in these. */
	const struct pattern_list *chosen, *chosen_roots;
	const struct pruning *pruning;
	bool blind;		/* calls of any function may be missing */
};

/* @metadata, a recording's header, must outlast @coverage. */
void coverage_read(struct coverage *coverage, const struct bytes *metadata);
void coverage_free(struct coverage *coverage);

/* Takes a reader's -n, --if and --max-graph-depth into account. @pruning must outlast @coverage. */
void coverage_prune(struct coverage *coverage, const struct pruning *pruning);

/*
 * Returns whether every call of a function would have been recorded. @module is NULL for the
 * kernel. @hookable says that its binary has an ftrace site in it, and @called that the recording
 * has a call of it.
 */
bool coverage_has(const struct coverage *coverage, const char *name, const char *module,
		  bool hookable, bool called);

/* These return whether only calls under roots were recorded, and whether a function is a root. */
bool coverage_is_rooted(const struct coverage *coverage);
bool coverage_has_root(const struct coverage *coverage, const char *name, const char *module);

#endif /* CALLS_COVERAGE_H */
