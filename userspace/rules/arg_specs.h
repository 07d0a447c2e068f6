/* SPDX-License-Identifier: GPL-2.0 */
/* Argument specs: the values of the options --arg, --out, --if and --link, and --debuginfo. */
#ifndef RULES_ARG_SPECS_H
#define RULES_ARG_SPECS_H

#include "base/array.h"
#include "expr/rule.h"
#include "kmod/lib/pattern.h"

struct arg_spec {
	enum spec_kind kind;
	struct kft_pattern pattern;	/* its pointers into the parsed line are NULL */
	char *function;			/* the pattern as the user typed it */
	char *text;
	const char *option;		/* that gave it, for messages */
};

struct link;

/* Starts zeroed. */
struct arg_specs {
	struct arg_spec *list;
	size_t count;
	struct link **links;
	size_t nr_links;
	struct strings link_files;
	struct strings paths;		/* where to look for debug info; these are copies */
};

/* Reports why @spec does not compile for the function @name, with a caret. Returns -1. */
int arg_spec_failed(const struct arg_spec *spec, const char *name,
		    const struct kft_parse_error *error);

/* Returns a copy of @size bytes of @text, without the blanks around them. */
char *trimmed(const char *text, size_t size);

/* @argument is FUNC:TEXT. Only FUNC is checked here. @option begins a message. */
int arg_spec_parse(struct arg_spec *spec, const char *option, enum spec_kind kind,
		   const char *argument);
void arg_spec_free(struct arg_spec *spec);

int arg_specs_add(struct arg_specs *specs, enum spec_kind kind, const char *argument);

int arg_specs_add_path(struct arg_specs *specs, const char *path);

/* Adds each module file that @command mentions to the paths of debug info. */
void arg_specs_add_command(struct arg_specs *specs, char *const *command);

/* If @path is named like a module's file, returns the module's name, to be freed; else NULL. */
char *module_of_path(const char *path);

/* Returns a new type database that searches these paths first. */
struct typedb *arg_specs_typedb(const struct arg_specs *specs);

void arg_specs_free(struct arg_specs *specs);

#endif /* RULES_ARG_SPECS_H */
