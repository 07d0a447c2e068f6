// SPDX-License-Identifier: GPL-2.0
/* kftrace profile: parses the options, adds up the calls, and runs the view of the chosen mode. */
#include "base/array.h"
#include "base/number.h"
#include "commands/command.h"
#include "commands/select.h"
#include "file/chunk.h"
#include "file/reader.h"
#include "views/profile.h"

struct request {
	struct profile_options view;
	const char *path;
	const char *hist, *diff, *slowest, *iterations;	/* the modes; the table is the default */
	const char *sort;
	bool has_mode;
	char **argv;
	const char *func;	/* the second value of --slowest */
	u64 count;		/* its first value, as a number */
};

static int set_order(void *request, const char *key)
{
	int column = match_string(column_names, ARRAY_SIZE(column_names), key);

	if (column < 0)
		return complain("--sort '%s': expected calls, total, self, mean, p50, p99, max or name",
				shown(key));
	((struct request *)request)->view.order = column;
	return 0;
}

static int set_mode(void *context, const char *value)
{
	struct request *request = context;

	if (request->has_mode)
		return complain("profile takes only one of --hist, --diff, --slowest and --iterations");
	request->has_mode = true;
	if (request->slowest && request->argv[optind] && *request->argv[optind] != '-')
		request->func = request->argv[optind++];
	return 0;
}

static int parse(int argc, char **argv, struct request *request)
{
	const struct verb_option options[] = {
		{ NULL, 'i', .value = &request->path },
		{ "json", .flag = &request->view.json },
		{ "sort", .value = &request->sort, .parse = set_order },
		{ "hist", .value = &request->hist, .parse = set_mode },
		{ "diff", .value = &request->diff, .parse = set_mode },
		{ "slowest", .value = &request->slowest, .parse = set_mode },
		{ "iterations", .value = &request->iterations, .parse = set_mode },
		{ 0 }
	};

	if (parse_options(argc, argv, options, request, &request->view.selection))
		return -1;
	if (request->slowest && !request->func && optind < argc)
		request->func = argv[optind++];
	if (request->slowest && (!parse_number(request->slowest, 10, &request->count) ||
				 !request->count || request->count > SLOWEST_MAX || !request->func))
		return complain("--slowest '%s': expected a number from 1 to %d and a function" MORE
				"try: kftrace profile --slowest 3 FUNC", shown(request->slowest),
				SLOWEST_MAX);
	if (request->sort && request->has_mode && !request->diff)
		return complain("--sort orders only the table and --diff");
	if (request->iterations && request->view.selection.by_duration)
		return complain("--slower-than does not go with --iterations" MORE
				"to narrow the traced functions, use -l or -g");
	return take_input(argc, argv, &request->path);
}

static int show_slowest(struct request *request, struct paths *paths, struct writer *out)
{
	struct func *func = profile_timed_func(paths, request->func);
	struct source *again = func ? reader_open(request->path) : NULL;

	if (!again)
		return -1;
	view_slowest(paths, again, func, request->count, &request->view, out);
	return source_close(again);
}

/* What can be read of a damaged file is shown, and the result is still a failure. */
static int show_totals(struct request *request, struct source *source, struct writer *out)
{
	struct paths paths __cleanup(paths_free) = { .shallow = true, .no_edges = true };
	int result = 0;

	paths_read(&paths, source, &request->view.selection);
	if (request->hist)
		result = view_histogram(&paths, request->hist, &request->view, out);
	else if (request->slowest)
		result = show_slowest(request, &paths, out);
	else
		view_profile(&paths, &request->view, out);
	writer_flush(out);
	losses_warn(&paths.losses, NULL);
	return result;
}

static void write_side(struct writer *out, const char *title, const char *path,
		       const struct paths *paths)
{
	u64 calls = paths->root.calls_within;
	char text[NUMBER_MAX];

	writer_printf(out, "# %-7s %s, %llu call%s, %s\n", title, shown(path), calls, plural(calls),
		      paths->timed ? duration_text(paths->root.ns_within, text) : "no durations");
}

static int show_diff(struct request *request, struct source *source, struct writer *out)
{
	struct source *other = reader_open(request->diff);
	struct paths before __cleanup(paths_free) = { .shallow = true, .no_edges = true };
	struct paths after __cleanup(paths_free) = before;

	if (!other)
		return -1;
	paths_read(&before, other, &request->view.selection);
	paths_read(&after, source, &request->view.selection);
	if (!request->view.json) {
		write_side(out, "before:", request->diff, &before);
		write_side(out, "after:", request->path, &after);
	}
	view_diff(&before, &after, &request->view, out);
	writer_flush(out);
	losses_warn(&before.losses, request->diff);
	losses_warn(&after.losses, request->path);
	return source_close(other);
}

static int show_iterations(struct request *request, struct source *source, struct writer *out)
{
	struct source *again = reader_open(request->path);
	int result;

	if (!again)
		return -1;
	result = view_iterations(source, again, request->iterations, &request->view, out);
	return source_close(again) ?: result;
}

static int show(struct request *request, struct writer *out)
{
	struct source *source = reader_open(request->path);
	int result;

	if (!source)
		return -1;
	if (request->diff)
		result = show_diff(request, source, out);
	else if (request->iterations)
		result = show_iterations(request, source, out);
	else
		result = show_totals(request, source, out);
	return source_close(source) || selection_missed(&request->view.selection) ? -1 : result;
}

static int run(int argc, char **argv, struct writer *out)
{
	struct request request = { .view.order = PROFILE_TOTAL, .argv = argv };
	int status = EXIT_USAGE;

	if (!parse(argc, argv, &request))
		status = show(&request, out) ? EXIT_FAILURE : EXIT_SUCCESS;
	selection_free(&request.view.selection);
	return status;
}

const struct command profile_command = {
	.name = "profile",
	.synopsis = "[OPTION...] [[-i] FILE]",
	.summary = "show the calls and the time of each function",
	.details =
	"Prints each function's calls, total and self time, mean, p50, p99 and maximum.\n"
	"Times need a recording made with --graph or -g; any other gives counts. A row\n"
	"shows the tracer's estimated share of its total time if that is over a tenth.\n\n"
	"  -i FILE              the recording; by default " FILE_DEFAULT "\n"
	"  --sort KEY           calls, total (the default), self, mean, p50, p99, max or name\n"
	"  --hist FUNC          a histogram of the function's durations\n"
	"  --diff BEFORE.kft    what changed from that recording to this one\n"
	"  --slowest N FUNC     the trees of its N slowest calls, each beside a typical one\n"
	"  --iterations NAME    the spans and traced time of each marker range of that name\n"
	"  --json               one object a line\n"
	SELECT_HELP,
	.example = "kftrace profile --sort self",
	.run = run,
};
