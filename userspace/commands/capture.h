/* SPDX-License-Identifier: GPL-2.0 */
/* The options that say what to trace, for every verb that starts a trace. */
#ifndef COMMANDS_CAPTURE_H
#define COMMANDS_CAPTURE_H

#include <getopt.h>

#include "control/settings.h"

enum {
	OPTION_COMM = 256,
	OPTION_STACK,
};

#define CAPTURE_LETTERS	"l:n:P:b:"

extern const struct option capture_words[];

#define CAPTURE_HELP \
	"  -l PATTERN    trace these functions: a name, a glob, :mod:MODULE or GLOB:mod:MODULE\n" \
	"  -n PATTERN    never trace these\n" \
	"  -P PID        only this process, with its threads\n" \
	"  --comm GLOB   only tasks with such a name\n" \
	"  --stack       record the stack of each call\n" \
	"  -b KB         the size of each CPU's ring\n"

/* What a capture has before any option. The filter is left alone until there is a -l. */
void capture_init(struct settings *settings);

/* Takes one result of next_option(). Returns -1 for wrong usage. */
int capture_option(struct settings *settings, int option, const char *value);

#endif /* COMMANDS_CAPTURE_H */
