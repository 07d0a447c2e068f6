// SPDX-License-Identifier: GPL-2.0
#include "commands/command.h"

static int run(int argc, char **argv, struct writer *out)
{
	return -complain("profile is not written yet");
}

const struct command profile_command = {
	.name = "profile",
	.synopsis = "",
	.summary = "not written yet",
	.details = "",
	.example = "kftrace profile",
	.run = run,
};
