// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>

#include "commands/command.h"
#include "commands/listing.h"
#include "control/files.h"
#include "control/snapshot.h"

static int parse(int argc, char **argv, struct listing *listing, const char **path)
{
	bool prints = false;
	int option;

	while ((option = next_option(argc, argv, ":o:" SELECT_LETTERS, listing_words)) != -1) {
		if (option == 'o')
			*path = optarg;
		else if (listing_option(listing, option, optarg))
			return -1;
		prints |= option != 'o';
	}
	if (*path && prints)
		return complain("dump -o saves the whole ring, and takes no other option" MORE
				"give those to: kftrace report -i %s", shown(*path));
	return expect_no_operands(argc, argv);
}

static int run(int argc, char **argv, struct writer *out)
{
	struct listing listing = { 0 };
	const char *path = NULL;
	int status;

	if (parse(argc, argv, &listing, &path))
		status = EXIT_USAGE;
	else if (control_ready())
		status = EXIT_FAILURE;
	else if (path)
		status = snapshot_save(path, argv) ? EXIT_FAILURE : EXIT_SUCCESS;
	else
		status = listing_print(&listing, snapshot_open(), out);
	listing_free(&listing);
	return status;
}

const struct command dump_command = {
	.name = "dump",
	.synopsis = "[OPTION...]",
	.summary = "print or save what the ring holds",
	.details =
	"Prints what the ring holds as 'kftrace report' would. It consumes nothing and\n"
	"stops nothing.\n\n"
	"  -o FILE              save it as a recording instead\n"
	LISTING_HELP,
	.example = "kftrace dump --json | jq -r 'select(.type == \"entry\").caller'",
	.run = run,
};
