// SPDX-License-Identifier: GPL-2.0
#include "commands/command.h"

static int run(int argc, char **argv, struct writer *out)
{
	return -complain("export is not written yet");
}

const struct command export_command = {
	.name = "export",
	.synopsis = "",
	.summary = "not written yet",
	.details = "",
	.example = "kftrace export",
	.run = run,
};
