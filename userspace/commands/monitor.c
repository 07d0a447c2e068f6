// SPDX-License-Identifier: GPL-2.0
/* kftrace monitor: loads the module and starts the console. */
#include "commands/command.h"
#include "control/files.h"
#include "control/module.h"
#include "monitor/monitor.h"

static int add_path(void *specs, const char *path)
{
	return arg_specs_add_path(specs, path);
}

static int attach(const struct arg_specs *specs, char **argv, struct writer *out)
{
	struct monitor monitor = { .out = out, .specs = specs, .argv = argv };
	int err;

	if (control_allowed() || (!module_is_loaded() && (control_can_trace() || module_load())))
		return -1;
	monitor.typedb = arg_specs_typedb(specs);
	err = monitor_run(&monitor) || typedb_refused(monitor.typedb) ? -1 : 0;
	typedb_free(monitor.typedb);
	return err;
}

static int run(int argc, char **argv, struct writer *out)
{
	const struct verb_option options[] = {
		{ "debuginfo", .parse = add_path },
		DEBUGINFOD_OPTION,
		{ 0 }
	};
	struct arg_specs specs __cleanup(arg_specs_free) = { 0 };

	if (parse_options(argc, argv, options, &specs, NULL) || expect_no_operands(argc, argv))
		return EXIT_USAGE;
	return attach(&specs, argv, out) ? EXIT_FAILURE : EXIT_SUCCESS;
}

const struct command monitor_command = {
	.name = "monitor",
	.synopsis = "[OPTION...]",
	.summary = "set triggers, and examine the trace that they freeze",
	.details =
	"A console for the flight recorder; its 'help' lists the commands. Loads the\n"
	"module if needed, and leaves the trace and the triggers in place on exit. If\n"
	"standard input is a script, a command that fails makes the exit status 1.\n\n"
	"  --debuginfo PATH     take types from this module, vmlinux or directory\n"
	"  --debuginfod         fetch missing DWARF from the servers in DEBUGINFOD_URLS\n",
	.example = "kftrace monitor <<< $'trace :mod:vpoll\\nbreak warn\\nwait\\nbt'",
	.run = run,
};
