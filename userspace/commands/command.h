/* SPDX-License-Identifier: GPL-2.0 */
/* The verbs, and how they read their arguments. */
#ifndef COMMANDS_COMMAND_H
#define COMMANDS_COMMAND_H

#include <getopt.h>

#include "base/message.h"
#include "base/writer.h"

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
			    help_command;

/* In the order of the help; ends with NULL. */
extern const struct command *const commands[];

const struct command *command_find(const char *name);
void command_help(const struct command *command, struct writer *out);

/* getopt_long(), with our messages. @letters starts with ':'. Returns '?' after a message. */
int next_option(int argc, char **argv, const char *letters, const struct option *words);

/* Each returns 0 or -1. With @json NULL, the verb has no options at all. */
int parse_json_option(int argc, char **argv, bool *json);
int expect_no_operands(int argc, char **argv);

/* Takes 1 to INT_MAX. @what names the value in the message, and may be NULL. */
int parse_positive(const char *option, const char *what, const char *text, u64 *value);

#endif /* COMMANDS_COMMAND_H */
