// SPDX-License-Identifier: GPL-2.0
/* kftrace reset: gives the module its default settings. */
#include "commands/command.h"
#include "control/files.h"
#include "control/lock.h"
#include "control/module.h"
#include "control/settings.h"

static int run(int argc, char **argv, struct writer *out)
{
	struct settings defaults __cleanup(settings_free) = { 0 };
	bool failed;

	if (expect_no_options(argc, argv) || expect_no_operands(argc, argv))
		return EXIT_USAGE;
	if (!module_is_loaded())
		return EXIT_SUCCESS;
	failed = control_ready() || lock_module() < 0 || settings_defaults(&defaults) ||
		 settings_apply(&defaults, CLEAR_RING);
	return failed ? EXIT_FAILURE : EXIT_SUCCESS;
}

const struct command reset_command = {
	.name = "reset",
	.synopsis = "",
	.summary = "trace nothing, and empty the ring",
	.details =
	"Unhooks every function, gives every setting its value at load and empties the\n"
	"ring. The module stays loaded.\n",
	.example = "kftrace reset",
	.run = run,
};
