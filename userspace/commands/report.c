// SPDX-License-Identifier: GPL-2.0
/* kftrace report: prints the events of a recording. */
#include "commands/command.h"
#include "commands/listing.h"
#include "file/chunk.h"
#include "import/input.h"

static int parse(int argc, char **argv, struct listing *listing)
{
	if (listing_parse(listing, argc, argv, 'i'))
		return -1;
	if ((listing->debuginfo.count || listing->debuginfod) && !listing->source)
		return complain("--debuginfo%s: a recording has only the types that it was made with"
				MORE "give it to record or dump for types, or add --source for lines",
				listing->debuginfo.count ? "" : "d");
	return take_input(argc, argv, &listing->paths);
}

static int run(int argc, char **argv, struct writer *out)
{
	struct listing listing __cleanup(listing_free) = { 0 };

	if (parse(argc, argv, &listing))
		return EXIT_USAGE;
	if (ioctl_headers_read(&listing.headers))
		return EXIT_FAILURE;
	return listing_print(&listing, input_open(&listing.paths), out);
}

const struct command report_command = {
	.name = "report",
	.synopsis = "[OPTION...] [[-i] FILE]...",
	.summary = "print a recording",
	.details =
	"Prints the calls of a recording, nested if it has a graph. It needs neither root\n"
	"nor the machine that made the file.\n\n"
	INPUT_HELP
	"  --debuginfo PATH     a file or directory with debug info, for --source\n"
	"  --debuginfod         fetch missing DWARF from the servers in DEBUGINFOD_URLS\n"
	LISTING_HELP,
	.example = "kftrace report --slower-than 50us",
	.run = run,
};
