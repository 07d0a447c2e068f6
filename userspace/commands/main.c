// SPDX-License-Identifier: GPL-2.0
/* The program's entry point, which finds the verb and runs it. */
#include <unistd.h>

#include "commands/command.h"
#include "file/chunk.h"
#include "kmod/lib/decode.h"
#include "kmod/version.h"

static bool is_help(const char *argument)
{
	return !strcmp(argument, "--help") || !strcmp(argument, "-h");
}

static int dispatch(int argc, char **argv, struct writer *out)
{
	const struct command *command;
	int i;

	if (argc < 1) {
		out->fd = STDERR_FILENO;
		command_help(NULL, out);
		return EXIT_USAGE;
	}
	if (!strcmp(argv[0], "--version")) {
		writer_printf(out, "kftrace %s (block format %d, file format %d)\n", KFT_VERSION,
			      KFT_BLOCK_VERSION_2, FILE_VERSION);
		return EXIT_SUCCESS;
	}
	command = is_help(argv[0]) ? &help_command : command_find(argv[0]);
	if (!command)
		return EXIT_USAGE;
	for (i = 1; i < argc && strcmp(argv[i], "--"); i++) {
		/* After other words, "-h" may belong to a command that is to be recorded. */
		if (is_help(argv[i]) && (i == 1 || command != &record_command)) {
			command_help(command, out);
			return EXIT_SUCCESS;
		}
	}
	return command->run(argc, argv, out);
}

int main(int argc, char **argv)
{
	struct writer *out = writer_open(STDOUT_FILENO);
	int status = dispatch(argc - 1, argv + 1, out);

	return writer_close(out) ? EXIT_FAILURE : status;
}
