/* SPDX-License-Identifier: GPL-2.0 */
/* Every name of every function, aliases included. ftrace and the module list only the first. */
#ifndef DEBUGINFO_FUNC_NAMES_H
#define DEBUGINFO_FUNC_NAMES_H

#include "base/map.h"

struct binary;

struct func_name {
	const char *name, *image;
	u64 address;
	size_t order;				/* in the symbol table */
	const struct func_name *first;		/* the name that the kernel shows for @address */
	const struct func_name *same_hash;
};

/* Starts zeroed. */
struct func_names {
	struct func_name *all;		/* by address, then by order */
	size_t count;
	struct map by_hash;		/* of the name without its suffixes */
	char *text;
	bool filled;
};

/* Takes over @text, laid out as /proc/kallsyms is. Symbols with hidden addresses are left out. */
void func_names_parse(struct func_names *names, char *text);

/* These do nothing if @names is filled already. @binary must be loaded, and outlive @names. */
void func_names_of_running(struct func_names *names);
void func_names_of_binary(struct func_names *names, struct binary *binary);
void func_names_free(struct func_names *names);

/* The next function after @last (NULL at first) that is called @name, apart from any suffixes. */
const struct func_name *func_names_relative(const struct func_names *names, const char *name,
					    const struct func_name *last);

/* The next name of the same function, or NULL. */
const struct func_name *func_names_next_alias(const struct func_names *names,
					      const struct func_name *name);

/* Whether no other function of @function's image has its name, with or without suffixes. */
bool func_names_is_unique(const struct func_names *names, const struct func_name *function);

#endif /* DEBUGINFO_FUNC_NAMES_H */
