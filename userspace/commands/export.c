// SPDX-License-Identifier: GPL-2.0
#include <signal.h>
#include <unistd.h>

#include "base/array.h"
#include "base/file.h"
#include "commands/command.h"
#include "commands/select.h"
#include "file/chunk.h"
#include "file/output.h"
#include "file/reader.h"
#include "views/flame.h"
#include "views/folded.h"
#include "views/html.h"
#include "views/perfetto.h"
#include "views/totals.h"

enum { OPTION_FORMAT = 256, OPTION_WEIGHT, OPTION_TITLE };

enum format { FORMAT_NONE, FORMAT_PERFETTO, FORMAT_FOLDED, FORMAT_FLAME, FORMAT_HTML };

enum weight { WEIGHT_ANY, WEIGHT_CALLS, WEIGHT_TIME };

static const struct {
	const char *name, *suffix;
} formats[] = {
	[FORMAT_PERFETTO] = { "perfetto", ".json" },
	[FORMAT_FOLDED] = { "folded", ".folded" },
	[FORMAT_FLAME] = { "flame", ".svg" },
	[FORMAT_HTML] = { "html", ".html" },
};

static const struct option words[] = {
	{ "format", required_argument, NULL, OPTION_FORMAT },
	{ "weight", required_argument, NULL, OPTION_WEIGHT },
	{ "title", required_argument, NULL, OPTION_TITLE },
	SELECT_WORDS,
	{ 0 }
};

struct request {
	const char **inputs;
	size_t nr_inputs;
	const char *path;
	const char *title;
	enum format format;
	enum weight weight;
	struct selection selection;
	bool damaged;		/* some input could be read only in part */
};

static void add_input(struct request *request, const char *path)
{
	array_add(request->inputs, request->nr_inputs, path);
}

static int set_format(struct request *request, const char *name)
{
	for (request->format = FORMAT_HTML; request->format; request->format--) {
		if (!strcmp(name, formats[request->format].name))
			return 0;
	}
	return complain("--format '%s': expected perfetto, folded, flame or html", shown(name));
}

static int infer_format(struct request *request)
{
	const char *suffix = request->path ? strrchr(request->path, '.') : NULL;

	for (request->format = FORMAT_HTML; suffix && request->format; request->format--) {
		if (!strcasecmp(suffix, formats[request->format].suffix))
			return 0;
	}
	return complain("export needs a format" MORE
			"give --format perfetto, folded, flame or html," MORE
			"or -o a name that ends in .json, .folded, .svg or .html");
}

static int take_option(struct request *request, int option, const char *value)
{
	switch (option) {
	case 'i':
		add_input(request, value);
		return 0;
	case 'o':
		request->path = value;
		return 0;
	case OPTION_FORMAT:
		return set_format(request, value);
	case OPTION_TITLE:
		request->title = value;
		return 0;
	case OPTION_WEIGHT:
		if (strcmp(value, "calls") && strcmp(value, "time"))
			return complain("--weight '%s': expected calls or time", shown(value));
		request->weight = *value == 'c' ? WEIGHT_CALLS : WEIGHT_TIME;
		return 0;
	default:
		return select_option(&request->selection, option, value);
	}
}

static int parse(int argc, char **argv, struct request *request)
{
	int option;
	size_t i;

	while ((option = next_option(argc, argv, ":i:o:" SELECT_LETTERS, words)) != -1) {
		if (take_option(request, option, optarg))
			return -1;
	}
	while (optind < argc)
		add_input(request, argv[optind++]);
	if (!request->nr_inputs)
		add_input(request, FILE_DEFAULT);
	for (i = 0; request->path && i < request->nr_inputs; i++) {
		if (same_file(request->path, request->inputs[i]))
			return complain("-o %s would overwrite a recording that is being read" MORE
					"name another file", shown(request->path));
	}
	if (!request->format && infer_format(request))
		return -1;
	if (request->weight && request->format == FORMAT_PERFETTO)
		return complain("a timeline has no weights; --weight is for folded, flame and html");
	if (request->title && request->format != FORMAT_FLAME && request->format != FORMAT_HTML)
		return complain("%s has no title; --title is for flame and html",
				formats[request->format].name);
	return 0;
}

static void add_source(struct request *request, struct perfetto *timeline, struct source *source)
{
	perfetto_add(timeline, source, &request->selection);
	request->damaged |= !!source_close(source);
}

/* Opens no more than two files at once, since a cluster gives hundreds. */
static int write_timeline(struct request *request, struct writer *out)
{
	struct source *first = reader_open(request->inputs[0]), *source;
	struct perfetto timeline = { .json.out = out };
	size_t i;

	if (!first)
		return -1;
	timeline.zero_ns = source_wall_start_ns(first);
	for (i = 1; i < request->nr_inputs; i++) {
		source = reader_open(request->inputs[i]);
		if (!source) {
			source_close(first);
			return -1;
		}
		if (source_wall_start_ns(source) < timeline.zero_ns)
			timeline.zero_ns = source_wall_start_ns(source);
		source_close(source);
	}
	add_source(request, &timeline, first);
	for (i = 1; i < request->nr_inputs; i++) {
		source = reader_open(request->inputs[i]);
		if (!source)
			return -1;
		add_source(request, &timeline, source);
	}
	perfetto_finish(&timeline);
	losses_warn(&timeline.losses, NULL);
	return 0;
}

static u64 count_returned(const struct paths *paths)
{
	u64 returned = 0;
	size_t i;

	for (i = 0; i < paths->count; i++)
		returned += paths->all[i]->returned;
	return returned;
}

/* Leaves @paths->timed set only if time is the weight. By time, an untimed file would vanish. */
static int add_up(struct request *request, struct paths *paths)
{
	const char *untimed = NULL;
	size_t i;

	for (i = 0; i < request->nr_inputs; i++) {
		u64 calls = paths->root.calls_within, returned = count_returned(paths);
		struct source *source = reader_open(request->inputs[i]);

		if (!source)
			return -1;
		paths_read(paths, source, &request->selection);
		request->damaged |= !!source_close(source);
		if (paths->root.calls_within > calls && count_returned(paths) == returned)
			untimed = request->inputs[i];
	}
	if (untimed && request->weight == WEIGHT_TIME)
		return complain("--weight time: the calls of %s have no durations" MORE
				"record with --graph or -g, or use --weight calls", shown(untimed));
	if (untimed && paths->timed && !request->weight)
		complain("the calls of %s have no durations, so all files are weighted by calls",
			 shown(untimed));
	if (untimed || request->weight == WEIGHT_CALLS)
		paths->timed = false;
	if (paths->timed &&
	    paths->root.calls_within > count_returned(paths) + paths->losses.unreturned)
		complain("calls whose return was not hooked weigh nothing by time; try --weight calls");
	if (!paths->root.calls_within)
		complain("there is no call to show");
	return 0;
}

static char *make_title(const struct request *request)
{
	const char *first = basename(request->inputs[0]);

	if (request->title || request->nr_inputs == 1)
		return xstrdup(request->title ?: first);
	return xasprintf("%s and %zu more", first, request->nr_inputs - 1);
}

static int write_totals(struct request *request, struct writer *out)
{
	char *title = make_title(request);
	struct paths paths = { .no_edges = request->format != FORMAT_HTML };
	int err = add_up(request, &paths);

	if (!err) {
		if (request->format == FORMAT_FOLDED)
			view_folded(&paths, paths.timed, out);
		else if (request->format == FORMAT_FLAME)
			view_flame(&paths, paths.timed, title, out);
		else
			view_html(&paths, title, out);
		losses_warn(&paths.losses, NULL);
	}
	paths_free(&paths);
	free(title);
	return err;
}

static int write_export(struct request *request, struct writer *out)
{
	int err = request->format == FORMAT_PERFETTO ? write_timeline(request, out) :
						       write_totals(request, out);

	if (!err && request->damaged && request->path)
		complain("%s is not written, since a recording is damaged" MORE
			 "without -o, what is readable goes to standard output", shown(request->path));
	return err || request->damaged ? -1 : 0;
}

/* A timeline can be gigabytes, which Ctrl-C must not leave behind. */
static const char *unfinished;

static void remove_unfinished(int number)
{
	unlink(unfinished);
	signal(number, SIG_DFL);
	raise(number);
}

static void on_ending_signals(void (*handler)(int))
{
	static const int numbers[] = { SIGHUP, SIGINT, SIGTERM };
	size_t i;

	for (i = 0; i < ARRAY_SIZE(numbers); i++) {
		if (signal(numbers[i], handler) == SIG_IGN)
			signal(numbers[i], SIG_IGN);
	}
}

static int write_file(struct request *request)
{
	struct output output;
	struct writer *out;
	int err;

	if (output_create(&output, request->path))
		return -1;
	unfinished = output.temporary ?: "";
	on_ending_signals(remove_unfinished);
	out = writer_open(output.fd);
	err = write_export(request, out);
	err |= writer_close(out);
	on_ending_signals(SIG_DFL);
	if (!err)
		err = output_replace(&output);
	return output_close(&output) ?: err;
}

static int run(int argc, char **argv, struct writer *out)
{
	struct request request = { 0 };
	int status = EXIT_USAGE;

	if (!parse(argc, argv, &request)) {
		int err = request.path ? write_file(&request) : write_export(&request, out);

		status = err ? EXIT_FAILURE : EXIT_SUCCESS;
	}
	selection_free(&request.selection);
	free(request.inputs);
	return status;
}

const struct command export_command = {
	.name = "export",
	.synopsis = "[OPTION...] [[-i] FILE]...",
	.summary = "make a timeline, a flame graph or a web page of recordings",
	.details =
	"Several recordings merge into one timeline by the wall clock, or are added up.\n\n"
	"  -i FILE              a recording; by default " FILE_DEFAULT "\n"
	"  -o FILE              by default standard output; the suffix implies a format\n"
	"  --format perfetto    .json: a timeline, as Chrome trace JSON\n"
	"  --format folded      .folded: stacks for FlameGraph and speedscope\n"
	"  --format flame       .svg: a flame graph\n"
	"  --format html        .html: a page with a profile, a flame graph and callers\n"
	"  --weight calls|time  by default time, if every recording has durations\n"
	"  --title TEXT         of a flame graph or a page; by default the file's name\n"
	SELECT_HELP,
	.example = "kftrace export -o flame.svg",
	.run = run,
};
