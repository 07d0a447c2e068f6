// SPDX-License-Identifier: GPL-2.0
/* kftrace help: lists the verbs, or explains one. */
#include "commands/command.h"

static void overview(struct writer *out)
{
	const struct command *const *command;

	writer_printf(out, "usage: kftrace COMMAND [ARGUMENT...]\n\n"
		      "Traces Linux kernel functions, with their arguments and stacks.\n\n"
		      "Commands:\n");
	for (command = commands; *command; command++)
		writer_printf(out, "  %-8s %s\n", (*command)->name, (*command)->summary);
	writer_printf(out, "\nExamples:\n");
	for (command = commands; *command; command++)
		writer_printf(out, "  %s\n", (*command)->example);
	writer_printf(out, "\n'kftrace --version' prints the version.\n"
		      "Exit status: 0, 1 for a failure, 2 for wrong usage, 3 if diff's runs part.\n");
}

void command_help(const struct command *command, struct writer *out)
{
	if (!command) {
		overview(out);
		return;
	}
	writer_printf(out, "usage: kftrace %s%s%s\n\n%s\nExample:\n  %s\n", command->name,
		      *command->synopsis ? " " : "", command->synopsis, command->details,
		      command->example);
}

static int run(int argc, char **argv, struct writer *out)
{
	const struct command *command = NULL;

	if (expect_no_options(argc, argv))
		return EXIT_USAGE;
	if (optind < argc) {
		command = command_find(argv[optind++]);
		if (!command || expect_no_operands(argc, argv))
			return EXIT_USAGE;
	}
	command_help(command, out);
	return EXIT_SUCCESS;
}

const struct command help_command = {
	.name = "help",
	.synopsis = "[COMMAND]",
	.summary = "explain a command",
	.details = "Lists the commands, or explains one of them.\n",
	.example = "kftrace help start",
	.run = run,
};
