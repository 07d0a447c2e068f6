// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>

#include "commands/command.h"
#include "control/files.h"
#include "control/snapshot.h"
#include "views/views.h"

static int run(int argc, char **argv, struct writer *out)
{
	struct source *source;
	bool json = false;

	if (parse_json_option(argc, argv, &json) || expect_no_operands(argc, argv))
		return EXIT_USAGE;
	source = control_ready() ? NULL : snapshot_open();
	if (!source)
		return EXIT_FAILURE;
	if (json)
		view_json(source, out);
	else
		view_text(source, out);
	return source_close(source) ? EXIT_FAILURE : EXIT_SUCCESS;
}

const struct command dump_command = {
	.name = "dump",
	.synopsis = "[--json]",
	.summary = "print what the ring holds",
	.details =
	"Prints the events of all CPUs in time order. It consumes nothing and stops\n"
	"nothing.\n\n"
	"  --json   one object a line\n",
	.example = "kftrace dump --json | jq -r 'select(.type == \"entry\").caller'",
	.run = run,
};
