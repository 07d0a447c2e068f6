// SPDX-License-Identifier: GPL-2.0
/* kftrace stop: pauses the trace. */
#include "commands/command.h"
#include "control/files.h"
#include "control/lock.h"

static int run(int argc, char **argv, struct writer *out)
{
	if (expect_no_options(argc, argv) || expect_no_operands(argc, argv))
		return EXIT_USAGE;
	if (control_ready() || lock_module() < 0 || control_write("tracing_on", "0\n", false))
		return EXIT_FAILURE;
	return EXIT_SUCCESS;
}

const struct command stop_command = {
	.name = "stop",
	.synopsis = "",
	.summary = "pause recording, and keep the ring",
	.details =
	"Pauses recording. The ring and the settings stay, and the functions stay hooked\n"
	"until 'kftrace reset'.\n",
	.example = "kftrace stop",
	.run = run,
};
