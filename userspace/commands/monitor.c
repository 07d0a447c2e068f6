// SPDX-License-Identifier: GPL-2.0
/* kftrace monitor: loads the module and starts the console. */
#include <stdlib.h>

#include "commands/command.h"
#include "control/files.h"
#include "control/module.h"
#include "monitor/monitor.h"

static int parse(int argc, char **argv, struct wishes *wishes)
{
	static const struct option words[] = { { "debuginfo", required_argument, NULL, 'd' }, { 0 } };
	int option;

	while ((option = next_option(argc, argv, ":", words)) != -1) {
		if (option != 'd' || wishes_add_path(wishes, optarg))
			return -1;
	}
	return expect_no_operands(argc, argv);
}

static int attach(const struct wishes *wishes, char **argv, struct writer *out)
{
	struct monitor monitor = { .out = out, .wishes = wishes, .argv = argv };
	int err;

	if (control_allowed() || (!module_is_loaded() && (control_can_trace() || module_load())))
		return -1;
	monitor.typedb = wishes_catalog(wishes);
	err = monitor_run(&monitor) || typedb_refused(monitor.typedb) ? -1 : 0;
	typedb_free(monitor.typedb);
	return err;
}

static int run(int argc, char **argv, struct writer *out)
{
	struct wishes wishes = { 0 };
	int status = EXIT_USAGE;

	if (!parse(argc, argv, &wishes))
		status = attach(&wishes, argv, out) ? EXIT_FAILURE : EXIT_SUCCESS;
	wishes_free(&wishes);
	return status;
}

const struct command monitor_command = {
	.name = "monitor",
	.synopsis = "[--debuginfo PATH]...",
	.summary = "set triggers, and examine the trace that they freeze",
	.details =
	"A console for the flight recorder; its 'help' lists the commands. Loads the\n"
	"module if needed, and leaves the trace and the triggers in place on exit. If\n"
	"standard input is a script, a command that fails makes the exit status 1.\n\n"
	"  --debuginfo PATH     take types from this module, vmlinux or directory\n",
	.example = "kftrace monitor <<< $'trace :mod:vpoll\\nbreak warn\\nwait\\nbt'",
	.run = run,
};
