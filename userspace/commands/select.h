/* SPDX-License-Identifier: GPL-2.0 */
/* The options that choose among the events of a trace, for every verb that reads one. */
#ifndef COMMANDS_SELECT_H
#define COMMANDS_SELECT_H

#include <getopt.h>

#include "calls/selection.h"

/* getopt_long() returns these for the options that have no letter. */
enum {
	SELECT_CPU = 512,
	SELECT_COMM,
	SELECT_FROM,
	SELECT_TO,
	SELECT_SLOWER,
	SELECT_REQUEST,
	SELECT_IF,
	SELECT_DEPTH,
};

extern const struct option select_words[];

/* The options of calls/pruning.h, for a verb that has no others of these. */
#define PRUNING_HELP \
	"  -n PATTERN           leave these functions out; their callees move up\n" \
	"  --if 'FUNC:COND'     of FUNC, only the calls for which a C condition holds,\n" \
	"                       as in 'vfs_read:$retval < 0'; a root decides for its callees\n" \
	"  --max-graph-depth N  only the first N levels of a graph\n"

#define SELECT_HELP \
	"  -l, --func PATTERN   only these functions; '!PATTERN' leaves some out\n" \
	"  -g, --root PATTERN   only calls of these, with all beneath them\n" \
	PRUNING_HELP \
	"  -P, --pid LIST       only these processes or threads\n" \
	"  --comm GLOB          only tasks with such a name\n" \
	"  --request LIST       only the requests with these numbers, as in 7 or 7-9\n" \
	"  --cpu LIST           only these CPUs, as in 0,2-3\n" \
	"  --from TIME          only from this long after the start, as in 1.5s, or from\n" \
	"                       a time that report printed, as in 1234.567890\n" \
	"  --to TIME            only until then\n" \
	"  --slower-than TIME   only calls that took longer, as in 50us\n"

/* Takes one result of next_option(). Returns -1 for wrong usage. */
int select_option(struct selection *selection, int option, const char *value);

#endif /* COMMANDS_SELECT_H */
