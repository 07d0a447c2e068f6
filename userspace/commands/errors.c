// SPDX-License-Identifier: GPL-2.0
#include <glob.h>
#include <stdlib.h>

#include "base/file.h"
#include "commands/command.h"
#include "file/chunk.h"
#include "file/reader.h"
#include "views/errors.h"

enum { OPTION_JSON = 256, OPTION_ALL, OPTION_CODES, OPTION_CONVENTIONS };

static const struct option words[] = {
	{ "json", no_argument, NULL, OPTION_JSON },
	{ "all", no_argument, NULL, OPTION_ALL },
	{ "codes", required_argument, NULL, OPTION_CODES },
	{ "conventions", required_argument, NULL, OPTION_CONVENTIONS },
	{ 0 }
};

static int read_codes(struct codes *codes, const char *path)
{
	size_t before = codes->count;
	char *text;
	int error = file_read(path, &text);

	if (error)
		return complain("%s: %s", shown(path), strerror(-error));
	codes_parse(codes, text);
	free(text);
	if (codes->count == before)
		return complain("%s: it has no codes" MORE
				"give --codes a header with #define, enum or NV_STATUS_CODE lines",
				shown(path));
	return 0;
}

static void read_installed_codes(struct codes *codes)
{
	for (const struct convention *row = builtin_conventions; row->glob; row++) {
		glob_t found = { 0 };

		if (row->header && !glob(row->header, GLOB_BRACE, NULL, &found))
			read_codes(codes, found.gl_pathv[found.gl_pathc - 1]);
		globfree(&found);
	}
}

static int read_conventions(struct conventions *conventions, const char *path)
{
	char *text;
	int error = file_read(path, &text);

	if (error)
		return complain("%s: %s", shown(path), strerror(-error));
	error = conventions_parse(conventions, path, text);
	free(text);
	return error;
}

/* Returns the exit status. */
static int parse(int argc, char **argv, struct errors_options *options, const char **path)
{
	int option;

	while ((option = next_option(argc, argv, ":i:", words)) != -1) {
		switch (option) {
		case 'i':
			*path = optarg;
			break;
		case OPTION_JSON:
			options->json = true;
			break;
		case OPTION_ALL:
			options->all = true;
			break;
		case OPTION_CODES:
			if (read_codes(&options->conventions.codes, optarg))
				return EXIT_FAILURE;
			break;
		case OPTION_CONVENTIONS:
			if (read_conventions(&options->conventions, optarg))
				return EXIT_FAILURE;
			break;
		default:
			return EXIT_USAGE;
		}
	}
	if (!*path && optind < argc)
		*path = argv[optind++];
	return expect_no_operands(argc, argv) ? EXIT_USAGE : EXIT_SUCCESS;
}

static int explain(const char *path, struct errors_options *options, struct writer *out)
{
	struct source *source = reader_open(path);
	int failed;

	if (!source)
		return EXIT_FAILURE;
	if (!options->conventions.codes.count)
		read_installed_codes(&options->conventions.codes);
	failed = view_errors(source, options, out);
	return source_close(source) || failed ? EXIT_FAILURE : EXIT_SUCCESS;
}

static int run(int argc, char **argv, struct writer *out)
{
	struct errors_options options = { 0 };
	const char *path = NULL;
	int status = parse(argc, argv, &options, &path);

	if (!status)
		status = explain(path ?: FILE_DEFAULT, &options, out);
	conventions_free(&options.conventions);
	return status;
}

const struct command errors_command = {
	.name = "errors",
	.synopsis = "[OPTION...] [[-i] FILE]",
	.summary = "show where the errors of a recording began",
	.details =
	"Prints the chain from each failed top-level call down to the function where its\n"
	"error began. Identical chains are counted. The recording needs --graph.\n\n"
	"  -i FILE              the recording; by default " FILE_DEFAULT "\n"
	"  --all                also the errors that a caller handled\n"
	"  --codes FILE         a C header that names codes, such as nvstatuscodes.h\n"
	"  --conventions FILE   lines of: type|function GLOB nonzero|zero|negative|never [NAMES]\n"
	"  --json               one object a chain\n",
	.example = "kftrace errors --all",
	.run = run,
};
