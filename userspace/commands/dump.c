// SPDX-License-Identifier: GPL-2.0
/* kftrace dump: prints or saves what the ring holds. */
#include <stdlib.h>

#include "commands/command.h"
#include "commands/listing.h"
#include "control/files.h"
#include "control/settings.h"
#include "control/snapshot.h"
#include "file/output.h"

struct request {
	struct listing listing;
	const char *path;
};

static int parse(int argc, char **argv, struct request *request)
{
	bool prints = false;
	int option;

	while ((option = next_option(argc, argv, ":o:" SELECT_LETTERS, listing_words)) != -1) {
		if (option == 'o')
			request->path = optarg;
		else if (listing_option(&request->listing, option, optarg))
			return -1;
		prints |= option != 'o' && option != LISTING_DEBUGINFO;
	}
	if (request->path && prints)
		return complain("dump -o saves the whole ring, and takes no option for printing" MORE
				"give those to: kftrace report -i %s", shown(request->path));
	return expect_no_operands(argc, argv);
}

static int dump(struct request *request, char **argv, struct writer *out)
{
	struct typedb *typedb = typedb_new(request->listing.debuginfo,
					   request->listing.nr_debuginfo);
	char *path = request->path ? output_name(request->path) : NULL;
	int status;

	settings_warn_of_counting();
	if (path)
		status = snapshot_save(path, argv, typedb) ? EXIT_FAILURE : EXIT_SUCCESS;
	else
		status = listing_print(&request->listing, snapshot_open(typedb), out);
	if (typedb_refused(typedb))
		status = EXIT_FAILURE;
	typedb_free(typedb);
	free(path);
	return status;
}

static int run(int argc, char **argv, struct writer *out)
{
	struct request request = { 0 };
	int status = EXIT_USAGE;

	if (!parse(argc, argv, &request))
		status = control_ready() ? EXIT_FAILURE : dump(&request, argv, out);
	listing_free(&request.listing);
	return status;
}

const struct command dump_command = {
	.name = "dump",
	.synopsis = "[OPTION...]",
	.summary = "print or save what the ring holds",
	.details =
	"Prints what the ring holds as 'kftrace report' would. It consumes nothing and\n"
	"stops nothing.\n\n"
	"  -o FILE              save it as a recording instead; %h is the host name\n"
	"  --debuginfo PATH     a file or directory with debug info, for types\n"
	LISTING_HELP,
	.example = "kftrace dump --json | jq -r 'select(.type == \"entry\").caller'",
	.run = run,
};
