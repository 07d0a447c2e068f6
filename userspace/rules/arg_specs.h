/* SPDX-License-Identifier: GPL-2.0 */
/* Argument specs: the values of the options --arg, --out and --if, and the --debuginfo paths. */
#ifndef RULES_ARG_SPECS_H
#define RULES_ARG_SPECS_H

#include "expr/rule.h"
#include "kmod/lib/pattern.h"

struct wish {
	enum wish_kind kind;
	struct kft_pattern pattern;	/* its pointers into the parsed line are NULL */
	char *function;			/* the pattern as the user typed it */
	char *text;
};

/* Starts zeroed. */
struct wishes {
	struct wish *list;
	size_t count;
	char **paths;			/* where to look for debug info */
	size_t nr_paths;
};

const char *wish_option(enum wish_kind kind);

/* Reports why @spec does not compile for the function @name, with a caret. Returns -1. */
int wish_refused(const struct wish *wish, const char *name, const struct kft_parse_error *error);

/* @argument is FUNC:TEXT. Only FUNC is checked here. */
int wishes_add(struct wishes *wishes, enum wish_kind kind, const char *argument);

int wishes_add_path(struct wishes *wishes, const char *path);

/* Adds each module file that @command mentions to the paths of debug info. */
void wishes_add_command(struct wishes *wishes, char *const *command);

/* If @path is named like a module's file, returns the module's name, to be freed; else NULL. */
char *module_of_path(const char *path);

/* Returns a new type database that searches these paths first. */
struct typedb *wishes_catalog(const struct wishes *wishes);

void wishes_free(struct wishes *wishes);

#endif /* RULES_ARG_SPECS_H */
