// SPDX-License-Identifier: GPL-2.0
#include "commands/command.h"

static int run(int argc, char **argv, struct writer *out)
{
	return -complain("top is not written yet");
}

const struct command top_command = {
	.name = "top",
	.synopsis = "",
	.summary = "not written yet",
	.details = "",
	.example = "kftrace top",
	.run = run,
};
