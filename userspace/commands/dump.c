// SPDX-License-Identifier: GPL-2.0
/* kftrace dump: prints or saves what the ring holds. */
#include <sys/mman.h>
#include <unistd.h>

#include "commands/command.h"
#include "commands/listing.h"
#include "control/files.h"
#include "control/settings.h"
#include "control/snapshot.h"
#include "file/output.h"
#include "file/reader.h"

static int parse(int argc, char **argv, struct listing *listing)
{
	if (listing_parse(listing, argc, argv, 'o'))
		return -1;
	if (listing->path && listing_has_options(listing))
		return complain("dump -o saves the whole ring, and takes no option for printing" MORE
				"give those to: kftrace report -i %s", shown(listing->path));
	return expect_no_operands(argc, argv);
}

/* A condition on a result takes two passes, and a snapshot can be read only once. */
static struct source *open_saved(char **argv, struct typedb *typedb)
{
	/* A file in memory leaves nothing behind, and needs no disk, which may be what hangs. */
	struct output output = { memfd_create("dump", MFD_CLOEXEC), .path = "the ring's copy" };
	struct source *source;
	char path[32];

	if (output.fd < 0) {
		complain("cannot copy the ring for --if: %s", strerror(errno));
		return NULL;
	}
	snprintf(path, sizeof(path), "/proc/self/fd/%d", output.fd);
	source = snapshot_write(&output, argv, typedb, NULL) ? NULL : reader_open(path);
	close(output.fd);
	return source;
}

static bool has_conditions(const struct selection *selection)
{
	return selection->pruning && selection->pruning->conditions.count;
}

static int dump(struct listing *listing, char **argv, struct writer *out)
{
	char *path __free(free) = listing->path ? output_name(listing->path) : NULL;
	struct typedb *typedb = typedb_new(listing->debuginfo.all, listing->debuginfo.count);
	int status;

	settings_warn_of_counting();
	if (path)
		status = snapshot_save(path, argv, typedb, listing->headers.names) ?
			 EXIT_FAILURE : EXIT_SUCCESS;
	else if (has_conditions(&listing->view.selection))
		status = listing_print(listing, open_saved(argv, typedb), out);
	else
		status = listing_print(listing, snapshot_open(typedb), out);
	if (typedb_refused(typedb))
		status = EXIT_FAILURE;
	typedb_free(typedb);
	return status;
}

static int run(int argc, char **argv, struct writer *out)
{
	struct listing listing __cleanup(listing_free) = { 0 };

	if (parse(argc, argv, &listing))
		return EXIT_USAGE;
	if (ioctl_headers_read(&listing.headers))
		return EXIT_FAILURE;
	return control_ready() ? EXIT_FAILURE : dump(&listing, argv, out);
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
	"  --debuginfod         fetch missing DWARF from the servers in DEBUGINFOD_URLS\n"
	LISTING_HELP,
	.example = "kftrace dump --json | jq -r 'select(.type == \"entry\").caller'",
	.run = run,
};
