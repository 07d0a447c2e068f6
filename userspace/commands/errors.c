// SPDX-License-Identifier: GPL-2.0
/* kftrace errors: reads the error conventions and the names of codes, and runs the view. */
#include <glob.h>

#include "commands/command.h"
#include "commands/errors.h"
#include "commands/select.h"
#include "file/chunk.h"
#include "file/reader.h"
#include "views/errors.h"

/* Returns the text of a file that the user named, or NULL after a message. */
static char *read_file(const char *path)
{
	FILE *file = fopen(path, "re");
	char *text = NULL;
	size_t room = 0;
	ssize_t size = file ? getdelim(&text, &room, '\0', file) : -1;
	int failed = 0;

	if (!file || ferror(file))
		failed = complain("%s: %s", shown(path), strerror(errno));
	else if (size > 0 && !text[size - 1])
		failed = complain("%s: it has a zero byte, so it is UTF-16 or not text" MORE
				  "save it as UTF-8", shown(path));
	if (file)
		fclose(file);
	if (!failed && size > 0)
		return text;
	free(text);
	return failed ? NULL : xstrdup("");
}

static int add_codes(struct codes *codes, const char *path)
{
	char *text __free(free) = read_file(path);
	size_t before = codes->count;

	if (!text)
		return EXIT_FAILURE;
	codes_parse(codes, text);
	if (codes->count > before)
		return 0;
	complain("%s: it has no codes" MORE
		 "give --codes a header with #define, enum or NV_STATUS_CODE lines", shown(path));
	return EXIT_FAILURE;
}

static int read_codes(void *options, const char *path)
{
	return add_codes(&((struct errors_options *)options)->conventions.codes, path);
}

void read_installed_codes(struct conventions *conventions)
{
	for (const struct status_type *row = status_types; row->name; row++) {
		glob_t found __cleanup(globfree) = { 0 };

		if (row->header && !glob(row->header, GLOB_BRACE, NULL, &found))
			add_codes(&conventions->codes, found.gl_pathv[found.gl_pathc - 1]);
	}
}

static int read_conventions(void *options, const char *path)
{
	char *text __free(free) = read_file(path);
	struct conventions *conventions = &((struct errors_options *)options)->conventions;

	return !text || conventions_parse(conventions, path, text) ? EXIT_FAILURE : 0;
}

static int add_requests(void *options, const char *list)
{
	return select_option(&((struct errors_options *)options)->selection, SELECT_REQUEST, list);
}

/* Gives @source the summary of its results, which an old or a cut-off recording lacks. */
static void sum_up_results(struct source *source, const char *path)
{
	struct source *again;

	/* Whatever is wrong with the file is said when @source is read. */
	messages_mute(true);
	again = reader_open(path);
	if (again) {
		while (source_next(again))
			;
		source->results = again->results;
		source->results.complete = true;
		again->results = (struct results){ 0 };
		source_close(again);
	}
	messages_mute(false);
}

struct source *open_with_results(const char *path)
{
	struct source *source = reader_open(path);

	if (source && !source->results.complete)
		sum_up_results(source, path);
	return source;
}

static int explain(const char *path, struct errors_options *options, struct writer *out)
{
	struct source *source = open_with_results(path);
	int failed;

	if (!source)
		return EXIT_FAILURE;
	read_installed_codes(&options->conventions);
	failed = view_errors(source, options, out);
	return source_close(source) || failed ? EXIT_FAILURE : EXIT_SUCCESS;
}

static int run(int argc, char **argv, struct writer *out)
{
	struct errors_options view = { 0 };
	const char *path = NULL;
	const struct verb_option options[] = {
		{ NULL, 'i', .value = &path },
		{ "json", .flag = &view.json },
		{ "all", .flag = &view.all },
		{ "request", .parse = add_requests },
		{ "codes", .parse = read_codes },
		{ "conventions", .parse = read_conventions },
		{ 0 }
	};
	int status = parse_options(argc, argv, options, &view, NULL) ?:
		     take_input(argc, argv, &path) ?: explain(path, &view, out);

	conventions_free(&view.conventions);
	selection_free(&view.selection);
	return status < 0 ? EXIT_USAGE : status;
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
	"  --request LIST       only the requests with these numbers, as in 7 or 7-9\n"
	"  --codes FILE         a C header that names codes, such as nvstatuscodes.h\n"
	"  --conventions FILE   lines of: type|function GLOB nonzero|zero|negative|never [NAMES]\n"
	"  --json               one object a chain\n",
	.example = "kftrace errors --all",
	.run = run,
};
