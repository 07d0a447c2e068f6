/* SPDX-License-Identifier: GPL-2.0 */
/* The verbs, and how they read their arguments. */
#ifndef COMMANDS_COMMAND_H
#define COMMANDS_COMMAND_H

#include <getopt.h>

#include "base/array.h"
#include "base/message.h"
#include "base/writer.h"

/* The exit status of "diff" if the runs part. A failure has 1, and wrong usage 2. */
#define EXIT_PARTED	3

struct command {
	const char *name;
	const char *synopsis;	/* what follows the name */
	const char *summary;
	const char *details;	/* options and all else, for --help */
	const char *example;
	/* @argv starts with the verb. Returns the exit status. */
	int (*run)(int argc, char **argv, struct writer *out);
};

extern const struct command record_command, report_command, profile_command, graph_command,
			    export_command, errors_command, top_command, start_command,
			    stop_command, dump_command, mark_command, reset_command,
			    monitor_command, list_command, why_command, doctor_command,
			    ioctls_command, diff_command, help_command;

/* The verbs in the order of the help, ended by NULL. */
extern const struct command *const commands[];

const struct command *command_find(const char *name);
void command_help(const struct command *command, struct writer *out);

/*
 * This is getopt_long() with our messages. @letters starts with ':'. Returns '?' after a message.
 */
int next_option(int argc, char **argv, const char *letters, const struct option *words);

/* One option of a verb. When it is given, each of the last four fields that is set takes effect. */
struct verb_option {
	const char *name;	/* the long form, or NULL */
	char letter;		/* the short form, or 0 */
	bool *flag;		/* becomes true; an option with a flag takes no value */
	const char **value;	/* gets the last value */
	struct strings *values;	/* gets every value */
	int (*parse)(void *request, const char *value);	/* returns 0, or an error after a message */
};

int allow_debuginfod(void *request, const char *value);

#define DEBUGINFOD_OPTION	{ "debuginfod", .flag = &(bool){ false }, .parse = allow_debuginfod }

struct selection;

/*
 * Parses the @options, which end with a zeroed one, and those of commands/select.h unless
 * @selection is NULL. Returns 0, -1 for wrong usage, or the error of a @parse function.
 */
int parse_options(int argc, char **argv, const struct verb_option *options, void *request,
		  struct selection *selection);

/* Each of these returns 0, or -1 for wrong usage. */
int expect_no_options(int argc, char **argv);
int expect_no_operands(int argc, char **argv);

/*
 * Adds the operands to the @paths that -i has given, or else the default. An operand may name a
 * recording only if nothing else does.
 */
int take_input(int argc, char **argv, struct strings *paths);

#define INPUT_HELP \
	"  -i FILE              the recording; by default " FILE_DEFAULT ". Repeat it to add GPU\n" \
	"                       profiles: Nsight Systems' SQLite, or PyTorch's JSON\n"

/* Parses a number from 1 to INT_MAX. @what names the value in the message, and may be NULL. */
int parse_positive(const char *option, const char *what, const char *text, u64 *value);

#endif /* COMMANDS_COMMAND_H */
