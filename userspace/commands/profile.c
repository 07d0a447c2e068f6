// SPDX-License-Identifier: GPL-2.0
#include "base/memory.h"
#include "base/number.h"
#include "commands/command.h"
#include "commands/select.h"
#include "file/chunk.h"
#include "file/reader.h"
#include "views/profile.h"

enum {
	OPTION_JSON = 256, OPTION_SORT, OPTION_HIST, OPTION_DIFF, OPTION_SLOWEST, OPTION_ITERATIONS
};

static const struct option words[] = {
	{ "json", no_argument, NULL, OPTION_JSON },
	{ "sort", required_argument, NULL, OPTION_SORT },
	{ "hist", required_argument, NULL, OPTION_HIST },
	{ "diff", required_argument, NULL, OPTION_DIFF },
	{ "slowest", required_argument, NULL, OPTION_SLOWEST },
	{ "iterations", required_argument, NULL, OPTION_ITERATIONS },
	SELECT_WORDS,
	{ 0 }
};

struct request {
	struct profile_options view;
	const char *path;
	int mode;		/* its option, or 0 for the table */
	const char *subject;	/* the mode's function, file or range */
	u64 count;		/* of --slowest */
	bool sorted;
};

static int set_order(struct request *request, const char *key)
{
	unsigned int i;

	request->sorted = true;
	for (i = 0; i < ARRAY_SIZE(column_names); i++) {
		if (!strcmp(key, column_names[i])) {
			request->view.order = i;
			return 0;
		}
	}
	return complain("--sort '%s': expected calls, total, self, mean, p50, p99, max or name",
			shown(key));
}

static int take_option(struct request *request, int option, const char *value)
{
	switch (option) {
	case 'i':
		request->path = value;
		return 0;
	case OPTION_JSON:
		request->view.json = true;
		return 0;
	case OPTION_SORT:
		return set_order(request, value);
	case OPTION_HIST ... OPTION_ITERATIONS:
		if (request->mode)
			return complain("profile takes only one of --hist, --diff, --slowest and --iterations");
		request->mode = option;
		request->subject = value;
		return 0;
	default:
		return select_option(&request->view.selection, option, value);
	}
}

static int parse(int argc, char **argv, struct request *request)
{
	const char *func = NULL;
	int option;

	while ((option = next_option(argc, argv, ":i:" SELECT_LETTERS, words)) != -1) {
		if (take_option(request, option, optarg))
			return -1;
		if (option == OPTION_SLOWEST && optind < argc && *argv[optind] != '-')
			func = argv[optind++];
	}
	if (request->mode == OPTION_SLOWEST) {
		if (!func && optind < argc)
			func = argv[optind++];
		if (!parse_number(request->subject, 10, &request->count) || !request->count ||
		    request->count > SLOWEST_MAX || !func)
			return complain("--slowest '%s': expected a number from 1 to %d and a function"
					MORE "try: kftrace profile --slowest 3 FUNC",
					shown(request->subject), SLOWEST_MAX);
		request->subject = func;
	}
	if (request->sorted && request->mode && request->mode != OPTION_DIFF)
		return complain("--sort orders only the table and --diff");
	if (request->mode == OPTION_ITERATIONS && request->view.selection.by_duration)
		return complain("--slower-than does not go with --iterations" MORE
				"to narrow the traced functions, use -l or -g");
	if (!request->path)
		request->path = optind < argc ? argv[optind++] : FILE_DEFAULT;
	return expect_no_operands(argc, argv);
}

static int show_slowest(struct request *request, struct paths *paths, struct writer *out)
{
	struct func *func = profile_timed_func(paths, request->subject);
	struct source *again = func ? reader_open(request->path) : NULL;

	if (!again)
		return -1;
	view_slowest(paths, again, func, request->count, &request->view, out);
	return source_close(again);
}

/* What can be read of a damaged file is shown, and the result is still a failure. */
static int show_totals(struct request *request, struct source *source, struct writer *out)
{
	struct paths paths = { .shallow = true, .no_edges = true };
	int result = 0;

	paths_read(&paths, source, &request->view.selection);
	if (request->mode == OPTION_HIST)
		result = view_histogram(&paths, request->subject, &request->view, out);
	else if (request->mode == OPTION_SLOWEST)
		result = show_slowest(request, &paths, out);
	else
		view_profile(&paths, &request->view, out);
	writer_flush(out);
	losses_warn(&paths.losses, NULL);
	paths_free(&paths);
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
	struct source *other = reader_open(request->subject);
	struct paths before = { .shallow = true, .no_edges = true }, after = before;

	if (!other)
		return -1;
	paths_read(&before, other, &request->view.selection);
	paths_read(&after, source, &request->view.selection);
	if (!request->view.json) {
		write_side(out, "before:", request->subject, &before);
		write_side(out, "after:", request->path, &after);
	}
	view_diff(&before, &after, &request->view, out);
	writer_flush(out);
	losses_warn(&before.losses, request->subject);
	losses_warn(&after.losses, request->path);
	paths_free(&before);
	paths_free(&after);
	return source_close(other);
}

static int show_iterations(struct request *request, struct source *source, struct writer *out)
{
	struct source *again = reader_open(request->path);
	int result;

	if (!again)
		return -1;
	result = view_iterations(source, again, request->subject, &request->view, out);
	return source_close(again) ?: result;
}

static int show(struct request *request, struct writer *out)
{
	struct source *source = reader_open(request->path);
	int result;

	if (!source)
		return -1;
	if (request->mode == OPTION_DIFF)
		result = show_diff(request, source, out);
	else if (request->mode == OPTION_ITERATIONS)
		result = show_iterations(request, source, out);
	else
		result = show_totals(request, source, out);
	return source_close(source) ?: result;
}

static int run(int argc, char **argv, struct writer *out)
{
	struct request request = { .view.order = PROFILE_TOTAL };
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
	"Times need a recording made with --graph or -g; any other gives counts.\n\n"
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
