/* SPDX-License-Identifier: GPL-2.0 */
/* Parses links, "[NAME] [device] [fresh] PAIR", from --link and from the files of links. */
#ifndef RULES_LINK_H
#define RULES_LINK_H

#include "rules/pair.h"

#define LINK_NAME_MAX	31
#define LINKS_OF_SYSTEM	"/etc/kftrace/links"

enum link_origin {
	LINK_OPTION,
	LINK_FILE,		/* it is left out if this kernel lacks its functions */
	LINK_SYSTEM,		/* the same, but without a warning */
	LINK_BUILT_IN,		/* the same, and it needs no types */
};

struct link {
	char name[LINK_NAME_MAX + 1];
	bool device, fresh;
	struct pair pair;
	char *callback;		/* in place of a right end: the left's expression for a function */
	enum link_origin origin;
	char *where;		/* begins a message: "--link", or "FILE:LINE: link" */
};

/* The text of links.txt. */
extern const char built_in_links[];

int links_add_option(struct arg_specs *specs, const char *text);

/* Adds the links that every --follow has: the built-in ones, and those of LINKS_OF_SYSTEM. */
int links_add_standard(struct arg_specs *specs);

int links_add_file(struct arg_specs *specs, const char *path);

bool links_have_option(const struct arg_specs *specs);

/* How many of the link's ends name a function. */
static inline int link_sides(const struct link *link)
{
	return link->callback ? 1 : NR_SIDES;
}

void link_free(struct link *link);

#endif /* RULES_LINK_H */
