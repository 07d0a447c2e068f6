/* SPDX-License-Identifier: GPL-2.0 */
/* What --arg, --out, --if and --debuginfo ask for. */
#ifndef RULES_ARG_SPECS_H
#define RULES_ARG_SPECS_H

#include "expr/rule.h"
#include "kmod/lib/pattern.h"

struct wish {
	enum wish_kind kind;
	struct kft_pattern pattern;	/* without its pointers */
	char *function;			/* as typed */
	char *text;
};

/* Starts zeroed. */
struct wishes {
	struct wish *list;
	size_t count;
	char **paths;			/* of debug info */
	size_t nr_paths;
};

const char *wish_option(enum wish_kind kind);

/* Says what is wrong with @wish for the function @name, with a caret. Returns -1. */
int wish_refused(const struct wish *wish, const char *name, const struct kft_parse_error *error);

/* @argument is FUNC:TEXT. Only FUNC is checked here. */
int wishes_add(struct wishes *wishes, enum wish_kind kind, const char *argument);

int wishes_add_path(struct wishes *wishes, const char *path);

/* Adds each module file that @command names. */
void wishes_add_command(struct wishes *wishes, char *const *command);

/* The module that a file named so would hold, for the caller to free; or NULL. */
char *module_of_path(const char *path);

/* A catalog that looks in their paths first. */
struct typedb *wishes_catalog(const struct wishes *wishes);

void wishes_free(struct wishes *wishes);

#endif /* RULES_ARG_SPECS_H */
