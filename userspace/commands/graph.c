// SPDX-License-Identifier: GPL-2.0
#include "commands/command.h"

static int run(int argc, char **argv, struct writer *out)
{
	return -complain("graph is not written yet");
}

const struct command graph_command = {
	.name = "graph",
	.synopsis = "",
	.summary = "not written yet",
	.details = "",
	.example = "kftrace graph",
	.run = run,
};
