// SPDX-License-Identifier: GPL-2.0
/* kftrace errors: reads the error conventions and the names of codes, and runs the view. */
#include <glob.h>
#include <sys/stat.h>

#include "commands/command.h"
#include "commands/errors.h"
#include "commands/select.h"
#include "file/chunk.h"
#include "import/input.h"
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

int add_codes(struct codes *codes, const char *path)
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

int add_conventions(struct conventions *conventions, const char *path)
{
	char *text __free(free) = read_file(path);

	return !text || conventions_parse(conventions, path, text) ? EXIT_FAILURE : 0;
}

static int read_conventions(void *options, const char *path)
{
	return add_conventions(&((struct errors_options *)options)->conventions, path);
}

static int add_requests(void *options, const char *list)
{
	return select_option(&((struct errors_options *)options)->selection, SELECT_REQUEST, list);
}

static int add_roots(void *options, const char *pattern)
{
	return select_option(&((struct errors_options *)options)->selection, 'g', pattern);
}

static int add_notrace(void *options, const char *pattern)
{
	return select_option(&((struct errors_options *)options)->selection, 'n', pattern);
}

static int add_condition(void *options, const char *condition)
{
	return select_option(&((struct errors_options *)options)->selection, SELECT_IF, condition);
}

static int set_depth(void *options, const char *levels)
{
	return select_option(&((struct errors_options *)options)->selection, SELECT_DEPTH, levels);
}

/* Gives @source the summary of its results, which an old or a cut-off recording lacks. */
static void sum_up_results(struct source *source)
{
	struct source *again;

	/* Whatever is wrong with the file is said when @source is read. */
	messages_mute(true);
	again = source->reopen(source);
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

static struct source *with_results(struct source *source)
{
	if (source && !source->results.complete)
		sum_up_results(source);
	return source;
}

struct source *open_with_results(const char *path)
{
	return with_results(input_open_one(path));
}

/*
 * Merely opening a device can start it, and a read takes data from a file such as /proc/kmsg, which
 * has no size. Later messages name @path as it is, so it must be printable.
 */
static void add_if_binary(struct strings *paths, struct pool *pool, const char *path)
{
	struct binary *binary;
	struct stat status;
	const char *why;

	for (const char *at = path; *at; at++) {
		if (iscntrl((u8)*at))
			return;
	}
	if (stat(path, &status) || !S_ISREG(status.st_mode) || !status.st_size)
		return;
	binary = binary_probe(path, &why);
	if (binary)
		array_add(paths->all, paths->count, pool_add(pool, xstrdup(path)));
	binary_close(binary);
}

/* A recording may come from anyone, so no tree of directories is searched at its word. */
static void add_recorded_path(struct strings *paths, struct pool *pool, const char *path)
{
	char *pattern __free(free) = xasprintf("%s/{*.ko,vmlinux}", path);
	glob_t found __cleanup(globfree) = { 0 };

	add_if_binary(paths, pool, path);
	if (!strpbrk(path, "*?[{"))
		glob(pattern, GLOB_BRACE, NULL, &found);
	for (size_t i = 0; i < found.gl_pathc; i++)
		add_if_binary(paths, pool, found.gl_pathv[i]);
}

/* Lists the files that the recording was given with --debuginfo, if they are still there. */
static void find_recorded_paths(const struct source *source, struct strings *paths,
				struct pool *pool)
{
	const char *word, *before = "";
	size_t offset = 0;

	while ((word = metadata_next(&source->header, "argument", &offset)) && strcmp(word, "--")) {
		if (!strcmp(before, "--debuginfo"))
			add_recorded_path(paths, pool, word);
		else if (!strncmp(word, "--debuginfo=", strlen("--debuginfo=")))
			add_recorded_path(paths, pool, strchr(word, '=') + 1);
		before = word;
	}
}

static int explain(const struct strings *paths, struct strings *debuginfo,
		   struct errors_options *options, struct writer *out)
{
	struct source *source = with_results(input_open(paths));
	struct pool pool __cleanup(pool_free) = { 0 };
	bool named = debuginfo->count;
	int failed;

	if (!source)
		return EXIT_FAILURE;
	read_installed_codes(&options->conventions);
	if (!named)
		find_recorded_paths(source, debuginfo, &pool);
	options->lines = lines_new(debuginfo->all, debuginfo->count);
	failed = view_errors(source, options, out) || selection_missed(&options->selection) ||
		 (named && lines_refused(options->lines));
	lines_free(options->lines);
	return source_close(source) || failed ? EXIT_FAILURE : EXIT_SUCCESS;
}

static int run(int argc, char **argv, struct writer *out)
{
	struct errors_options view = { 0 };
	struct strings debuginfo = { 0 }, paths = { 0 };
	const struct verb_option options[] = {
		{ NULL, 'i', .values = &paths },
		{ "json", .flag = &view.json },
		{ "all", .flag = &view.all },
		{ "request", .parse = add_requests },
		{ NULL, 'g', .parse = add_roots },
		{ NULL, 'n', .parse = add_notrace },
		{ "if", .parse = add_condition },
		{ "max-graph-depth", .parse = set_depth },
		{ "codes", .parse = read_codes },
		{ "conventions", .parse = read_conventions },
		{ "debuginfo", .values = &debuginfo },
		DEBUGINFOD_OPTION,
		{ 0 }
	};
	int status = parse_options(argc, argv, options, &view, NULL) ?:
		     take_input(argc, argv, &paths) ?: explain(&paths, &debuginfo, &view, out);

	free(debuginfo.all);
	free(paths.all);
	conventions_free(&view.conventions);
	selection_free(&view.selection);
	return status < 0 ? EXIT_USAGE : status;
}

const struct command errors_command = {
	.name = "errors",
	.synopsis = "[OPTION...] [[-i] FILE]...",
	.summary = "show where the errors of a recording began",
	.details =
	"Prints the chain from each failed top-level call down to the function where its\n"
	"error began. Identical chains are counted. The recording needs --graph. With\n"
	"DWARF it shows the checks that can have failed, and with record --log the log.\n\n"
	INPUT_HELP
	"  --all                also the errors that a caller handled\n"
	"  --request LIST       only the requests with these numbers, as in 7 or 7-9\n"
	"  -g PATTERN           only errors that began in or beneath calls of these\n"
	PRUNING_HELP
	"  --codes FILE         a C header that names codes, such as nvstatuscodes.h\n"
	"  --conventions FILE   lines of: type|function GLOB nonzero|zero|negative|never [NAMES]\n"
	"  --debuginfo PATH     a file or directory with debug info, for source lines\n"
	"  --debuginfod         fetch missing DWARF from the servers in DEBUGINFOD_URLS\n"
	"  --json               one object a chain\n",
	.example = "kftrace errors --all",
	.run = run,
};
