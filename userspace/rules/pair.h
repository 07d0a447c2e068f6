/* SPDX-License-Identifier: GPL-2.0 */
/* Parses a pair, "FUNC:EXPR => FUNC:EXPR": two calls that belong together if the values are equal. */
#ifndef RULES_PAIR_H
#define RULES_PAIR_H

#include "rules/arg_specs.h"

#define PAIR_ARROW	"=>"

enum side { LEFT, RIGHT, NR_SIDES };

/* Starts zeroed, but for @of_recording. */
struct pair {
	/* The left one is a SPEC_OUT if it uses $retval. All others are a SPEC_ARG. */
	struct arg_spec ends[NR_SIDES];
	char *conditions[NR_SIDES];	/* what follows " if " after the expression, or NULL */
	bool of_recording;		/* a reader tests the conditions, so they can use $retval */
};

/* Only the functions are checked here. @option begins a message, as in "--link". */
int pair_parse(struct pair *pair, const char *option, const char *text);

/* Parses only one end, which is all of @text. */
int pair_parse_end(struct pair *pair, enum side side, const char *option, const char *text);

void pair_free(struct pair *pair);

#endif /* RULES_PAIR_H */
