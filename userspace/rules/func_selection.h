/* SPDX-License-Identifier: GPL-2.0 */
/* Selects the functions that a capture will trace, so that each can get a compiled rule. */
#ifndef RULES_FUNC_SELECTION_H
#define RULES_FUNC_SELECTION_H

#include "control/settings.h"
#include "control/traceable.h"
#include "rules/arg_specs.h"
#include "symbols/patterns.h"

struct selected_func {
	struct traceable function;
	bool required;		/* it gets a rule however many functions there are */
	bool only_triggered;	/* nothing but a trigger selects it */
	bool hand_written;	/* the user has written a fetch spec for it */
};

/* Where the functions that one argument spec matches are. */
struct spec_match {
	bool loaded;		/* it matches a function that is in the kernel now */
	const char *module;	/* a module that it matches and that is not loaded */
};

struct func_selection {
	const struct arg_specs *specs;
	struct typedb *typedb;
	struct pattern_list triggered;
	/* func_selection_make() fills in the rest, which starts zeroed. */
	struct selected_func *list;	/* by image and name */
	size_t count;
	struct spec_match *matches;	/* one for each argument spec */
	struct pattern_list filter, roots, notrace, hand_written;
	struct traceables candidates;	/* what the names of loaded functions point into */
	char **unloaded;	/* modules that are not loaded */
	size_t nr_unloaded;
	char **cloned;		/* "IMAGE:f" for each "f.isra.0" or the like */
	size_t nr_cloned;
};

int func_selection_make(struct func_selection *selection, const struct settings *wanted);
void func_selection_free(struct func_selection *selection);

/* How many selected functions, from @first on, have the same name and image. */
size_t func_selection_same_name(const struct func_selection *selection, size_t first);

/* Whether @function's image also has a clone of that name, such as "f.isra.0" for "f". */
bool func_selection_cloned(const struct func_selection *selection,
			   const struct traceable *function);

#endif /* RULES_FUNC_SELECTION_H */
