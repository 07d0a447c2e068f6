/* SPDX-License-Identifier: GPL-2.0 */
/* Selects the functions that a capture will trace, so that each can get a compiled rule. */
#ifndef RULES_FUNC_SELECTION_H
#define RULES_FUNC_SELECTION_H

#include "control/settings.h"
#include "control/traceable.h"
#include "rules/arg_specs.h"
#include "symbols/patterns.h"

struct choice {
	struct traceable function;
	bool favoured;		/* it gets a rule however many functions there are */
	bool braces;		/* the user has written a fetch spec for it */
};

/* Where the functions that one argument spec matches are. */
struct reach {
	bool loaded;		/* it matches a function that is in the kernel now */
	const char *module;	/* a module that it matches and that is not loaded */
};

struct choices {
	const struct wishes *wishes;
	struct typedb *typedb;
	struct pattern_list triggered;
	/* choices_make() fills in the rest, which starts zeroed. */
	struct choice *list;	/* by image and name */
	size_t count;
	struct reach *reaches;	/* one for each argument spec */
	struct pattern_list filter, roots, notrace, braces;
	char **awaited;		/* modules that are not loaded */
	size_t nr_awaited;
	char **cloned;		/* "IMAGE:f" for each "f.isra.0" or the like */
	size_t nr_cloned;
};

/* @all must outlive @selection. */
void choices_make(struct choices *choices, const struct traceables *all,
		  const struct settings *wanted);
void choices_free(struct choices *choices);

/* How many selected functions, from @first on, have the same name and image. */
size_t choices_namesakes(const struct choices *choices, size_t first);

/* Whether @function's image also has a clone of that name, such as "f.isra.0" for "f". */
bool choices_have_clone(const struct choices *choices, const struct traceable *function);

#endif /* RULES_FUNC_SELECTION_H */
