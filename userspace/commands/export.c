// SPDX-License-Identifier: GPL-2.0
/* kftrace export: writes one or more recordings as a timeline, a flame graph, a page or tables. */
#include <signal.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/array.h"
#include "base/file.h"
#include "commands/command.h"
#include "commands/errors.h"
#include "commands/select.h"
#include "file/chunk.h"
#include "file/output.h"
#include "import/input.h"
#include "views/html.h"
#include "views/perfetto.h"
#include "views/table.h"
#include "views/totals.h"

enum format {
	FORMAT_PERFETTO, FORMAT_PFTRACE, FORMAT_FOLDED, FORMAT_FLAME, FORMAT_HTML, FORMAT_SQLITE,
	FORMAT_CSV, NR_FORMATS,
};

#define FORMAT_NAMES	"perfetto, pftrace, folded, flame, html, sqlite or csv"

static const char *const format_names[NR_FORMATS] = {
	"perfetto", "pftrace", "folded", "flame", "html", "sqlite", "csv",
};

static const struct {
	const char *text;
	enum format format;
} suffixes[] = {
	{ ".json", FORMAT_PERFETTO }, { ".folded", FORMAT_FOLDED }, { ".svg", FORMAT_FLAME },
	{ ".html", FORMAT_HTML }, { ".sqlite", FORMAT_SQLITE }, { ".sqlite3", FORMAT_SQLITE },
	{ ".db", FORMAT_SQLITE }, { ".csv", FORMAT_CSV }, { ".pftrace", FORMAT_PFTRACE },
};

enum weight { WEIGHT_ANY, WEIGHT_CALLS, WEIGHT_TIME };

/* A recording with the profiles that were made beside it, or a profile alone. */
struct run {
	struct strings paths;
	struct source *source;	/* if it has been opened ahead of its turn */
};

struct request {
	struct strings inputs;
	struct run *runs;
	size_t nr_runs;
	struct strings names;	/* the main file of each run */
	const char *path;
	const char *title;
	int format;		/* an enum format, or -1 until it is known */
	enum weight weight;
	const struct time_name *only;	/* the kind of time that --weight names, or NULL */
	struct selection selection;
	struct conventions conventions;
	bool damaged;		/* some input could be read only in part */
};

static int set_format(void *context, const char *name)
{
	struct request *request = context;

	request->format = match_string(format_names, NR_FORMATS, name);
	if (request->format >= 0)
		return 0;
	return complain("--format '%s': expected " FORMAT_NAMES, shown(name));
}

static int set_weight(void *context, const char *value)
{
	struct request *request = context;

	request->only = NULL;
	for (int kind = 0; kind < TIME_KINDS; kind++) {
		if (!strcmp(value, time_names[kind].word))
			request->only = &time_names[kind];
	}
	if (!request->only && strcmp(value, "calls") && strcmp(value, "time"))
		return complain("--weight '%s': expected calls or time" MORE
				"or one part of the time: running, irq, runnable or sleeping",
				shown(value));
	request->weight = *value == 'c' ? WEIGHT_CALLS : WEIGHT_TIME;
	return 0;
}

static int read_codes(void *request, const char *path)
{
	return add_codes(&((struct request *)request)->conventions.codes, path);
}

static int read_conventions(void *request, const char *path)
{
	return add_conventions(&((struct request *)request)->conventions, path);
}

static int select_comm(void *request, const char *value)
{
	return select_option(&((struct request *)request)->selection, SELECT_COMM, value);
}

static int infer_format(struct request *request)
{
	const char *suffix = request->path ? strrchr(request->path, '.') : NULL;

	for (size_t i = 0; suffix && i < ARRAY_SIZE(suffixes); i++) {
		request->format = suffixes[i].format;
		if (!strcasecmp(suffix, suffixes[i].text))
			return 0;
	}
	return complain("export needs a format" MORE
			"give --format " FORMAT_NAMES "," MORE
			"or -o a name that ends in .json, .pftrace, .folded, .svg, .html, .sqlite or .csv");
}

static bool is_timeline(const struct request *request)
{
	return request->format == FORMAT_PERFETTO || request->format == FORMAT_PFTRACE;
}

static bool is_table(const struct request *request)
{
	return request->format == FORMAT_SQLITE || request->format == FORMAT_CSV;
}

/* A profile goes with the recording before it, or else with the first. */
static void group_inputs(struct request *request)
{
	const struct strings *inputs = &request->inputs;
	bool recorded = !input_is_profile(input_main_path(inputs)), has_recording = false;

	for (size_t i = 0; i < inputs->count; i++) {
		bool is_recording = !input_is_profile(inputs->all[i]);
		struct strings *paths;

		if (!i || !recorded || (is_recording && has_recording))
			array_add(request->runs, request->nr_runs, (struct run){ 0 });
		has_recording |= is_recording;
		paths = &request->runs[request->nr_runs - 1].paths;
		array_add(paths->all, paths->count, inputs->all[i]);
	}
	for (size_t i = 0; i < request->nr_runs; i++)
		array_add(request->names.all, request->names.count,
			  input_main_path(&request->runs[i].paths));
}

static struct source *open_run(struct run *run)
{
	struct source *source = run->source ?: input_open(&run->paths);

	run->source = NULL;
	return source;
}

static int parse(int argc, char **argv, struct request *request)
{
	const struct verb_option options[] = {
		{ NULL, 'i', .values = &request->inputs },
		{ NULL, 'o', .value = &request->path },
		{ "format", .parse = set_format },
		{ "weight", .parse = set_weight },
		{ "title", .value = &request->title },
		{ "codes", .parse = read_codes },
		{ "conventions", .parse = read_conventions },
		/* This abbreviation of --comm is older than those two. */
		{ "co", .parse = select_comm },
		{ 0 }
	};
	int err = parse_options(argc, argv, options, request, &request->selection);

	if (err)
		return err;
	if (request->path && !strcmp(request->path, "-"))
		request->path = NULL;
	while (optind < argc || !request->inputs.count)
		array_add(request->inputs.all, request->inputs.count,
			  optind < argc ? argv[optind++] : FILE_DEFAULT);
	for (size_t i = 0; request->path && i < request->inputs.count; i++) {
		if (same_file(request->path, request->inputs.all[i]))
			return complain("-o %s would overwrite a recording that is being read" MORE
					"name another file", shown(request->path));
	}
	group_inputs(request);
	if (request->format < 0 && infer_format(request))
		return -1;
	if (request->format == FORMAT_SQLITE && !request->path && isatty(STDOUT_FILENO))
		return complain("a database cannot go to a terminal" MORE
				"name a file with -o, or use --format csv");
	if (request->format == FORMAT_PFTRACE && !request->path && isatty(STDOUT_FILENO))
		return complain("a pftrace is binary, and cannot go to a terminal" MORE
				"name a file with -o, or use --format perfetto");
	if (request->weight && (is_timeline(request) || is_table(request)))
		return complain("a %s has no weights; --weight is for folded, flame and html",
				is_table(request) ? "table" : "timeline");
	if (request->title && request->format != FORMAT_FLAME && request->format != FORMAT_HTML)
		return complain("%s has no title; --title is for flame and html",
				format_names[request->format]);
	if ((request->conventions.count || request->conventions.codes.count) &&
	    request->format != FORMAT_HTML)
		return complain("%s lists no failed calls; --codes and --conventions are for html",
				format_names[request->format]);
	return 0;
}

/*
 * Finds the earliest start of the runs. Only the first stays open, since a cluster of machines
 * gives hundreds, and those with profiles, which are slow to import.
 */
static int find_start(struct request *request, u64 *wall_ns)
{
	*wall_ns = FOR_EVER;
	for (struct run *run = request->runs; run < request->runs + request->nr_runs; run++) {
		struct source *source = open_run(run);

		if (!source)
			return -1;
		*wall_ns = MIN(*wall_ns, source_wall_start_ns(source));
		if (run == request->runs || source->imports)
			run->source = source;
		else
			source_close(source);
	}
	return 0;
}

static int write_timeline(struct request *request, struct writer *out)
{
	struct perfetto timeline = {
		.format = request->format == FORMAT_PFTRACE ? &perfetto_pftrace : &perfetto_json,
		.out = out,
	};

	if (find_start(request, &timeline.zero_ns))
		return -1;
	for (size_t i = 0; i < request->nr_runs; i++) {
		struct source *source = open_run(&request->runs[i]);

		if (!source)
			return -1;
		perfetto_add(&timeline, source, &request->selection);
		request->damaged |= !!source_close(source);
	}
	perfetto_finish(&timeline);
	losses_warn(&timeline.losses, NULL);
	return 0;
}

/*
 * Adds up all inputs, and leaves @paths->timed set only if time is the weight. One input without
 * durations makes calls the weight, since by time it would vanish.
 */
static int add_up(struct request *request, struct paths *paths)
{
	const char *untimed = NULL;
	size_t i;

	for (i = 0; i < request->nr_runs; i++) {
		u64 calls = paths->root.calls_within, returned = paths->returned;
		struct source *source = open_run(&request->runs[i]);

		if (!source)
			return -1;
		if (request->only && !source->info.sched) {
			source_close(source);
			return complain("--weight %s: %s does not say where its calls' time went"
					MORE "record with --sched, or use --weight time",
					request->only->word, shown(request->names.all[i]));
		}
		paths_read(paths, source, &request->selection);
		request->damaged |= !!source_close(source);
		if (paths->root.calls_within > calls && paths->returned == returned)
			untimed = request->names.all[i];
	}
	if (untimed && request->weight == WEIGHT_TIME)
		return complain("--weight %s: the calls of %s have no durations" MORE
				"record with --graph or -g, or use --weight calls",
				request->only ? request->only->word : "time", shown(untimed));
	if (untimed && paths->timed && !request->weight)
		complain("the calls of %s have no durations, so all files are weighted by calls",
			 shown(untimed));
	if (untimed || request->weight == WEIGHT_CALLS)
		paths->timed = false;
	if (paths->timed && paths->root.calls_within > paths->returned + paths->losses.unreturned)
		complain("calls whose return was not hooked weigh nothing by time; try --weight calls");
	if (!paths->root.calls_within)
		complain("there is no call to show");
	else if (request->only && !paths->root.ns_within)
		complain("no call is known to have spent time %s", request->only->phrase);
	return 0;
}

static char *make_title(const struct request *request)
{
	const char *first = basename(request->names.all[0]);

	if (request->title || request->nr_runs == 1)
		return xstrdup(request->title ?: first);
	return xasprintf("%s and %zu more", first, request->nr_runs - 1);
}

static int write_page(struct request *request, struct paths *paths, const char *title,
		      struct writer *out)
{
	struct examples examples __cleanup(examples_free) = {
		.paths = paths, .files = request->names, .selection = &request->selection,
		.conventions = &request->conventions, .open = open_with_results,
	};

	read_installed_codes(&request->conventions);
	return view_page(&examples, title, out);
}

static int write_totals(struct request *request, struct writer *out)
{
	char *title __free(free) = make_title(request);
	struct paths paths __cleanup(paths_free) = {
		.no_edges = request->format != FORMAT_HTML, .only = request->only,
	};

	if (add_up(request, &paths))
		return -1;
	if (request->format == FORMAT_FOLDED)
		view_folded(&paths, paths.timed, out);
	else if (request->format == FORMAT_FLAME)
		view_flame(&paths, paths.timed, title, out);
	else if (write_page(request, &paths, title, out))
		return -1;
	losses_warn(&paths.losses, NULL);
	return 0;
}

/* SQLite would apply the journal of an earlier database to the new one, and so corrupt it. */
static struct table_writer *open_database(const struct output *output, struct writer *out)
{
	static const char *const journals[] = { "-wal", "-journal" };
	struct stat status;

	if (!output || !output->temporary)
		return table_open_sqlite_stream(out);
	for (size_t i = 0; i < ARRAY_SIZE(journals); i++) {
		char *journal __free(free) = xasprintf("%s%s", output->target, journals[i]);

		if (stat(journal, &status))
			continue;
		complain("%s shows that the earlier database is in use" MORE
			 "close it, remove that file, or name another with -o", shown(journal));
		return NULL;
	}
	return table_open_sqlite(output->temporary, output->path);
}

static int write_tables(struct request *request, const struct output *output, struct writer *out)
{
	struct table_writer *writer = NULL;
	int err = 0;

	for (size_t i = 0; !err && i < request->nr_runs; i++) {
		struct source *source = open_run(&request->runs[i]);

		if (source && !writer)
			writer = request->format == FORMAT_SQLITE ? open_database(output, out) :
								    table_open_csv(out);
		if (source && writer)
			table_add(writer, source, request->names.all[i], &request->selection);
		if (source)
			request->damaged |= !!source_close(source);
		err = !source || !writer || writer->failed;
	}
	if (!err)
		losses_warn(&writer->losses, NULL);
	return writer ? writer->close(writer, !err) ?: err : err;
}

/* @output is NULL for standard output. */
static int write_export(struct request *request, const struct output *output, struct writer *out)
{
	int err = is_table(request) ? write_tables(request, output, out) :
		  is_timeline(request) ? write_timeline(request, out) : write_totals(request, out);

	if (!err && request->damaged && request->path)
		complain("%s is not written, since a recording is damaged" MORE
			 "without -o, what is readable goes to standard output",
			 shown(request->path));
	return err || request->damaged || selection_missed(&request->selection) ? -1 : 0;
}

/* The temporary file, which Ctrl-C must not leave behind: a timeline can take gigabytes. */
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
	err = write_export(request, &output, out);
	err |= writer_close(out);
	on_ending_signals(SIG_DFL);
	if (!err)
		err = output_replace(&output);
	return output_close(&output) ?: err;
}

static int run(int argc, char **argv, struct writer *out)
{
	struct request request = { .format = -1 };
	int status = parse(argc, argv, &request);

	if (!status) {
		int err = request.path ? write_file(&request) : write_export(&request, NULL, out);

		status = err ? EXIT_FAILURE : EXIT_SUCCESS;
	}
	selection_free(&request.selection);
	conventions_free(&request.conventions);
	for (size_t i = 0; i < request.nr_runs; i++) {
		if (request.runs[i].source)
			source_close(request.runs[i].source);
		free(request.runs[i].paths.all);
	}
	free(request.runs);
	free(request.names.all);
	free(request.inputs.all);
	return status < 0 ? EXIT_USAGE : status;
}

const struct command export_command = {
	.name = "export",
	.synopsis = "[OPTION...] [[-i] FILE]...",
	.summary = "make a timeline, a flame graph, a web page or tables",
	.details =
	"Several recordings merge into one timeline by the wall clock, or are added up.\n\n"
	"  -i FILE              a recording; by default " FILE_DEFAULT ". Or a GPU profile, which\n"
	"                       goes with the recording before it\n"
	"  -o FILE              the suffix implies a format; by default -, standard output\n"
	"  --format perfetto    .json: a timeline, as Chrome trace JSON\n"
	"  --format pftrace     .pftrace: the same in Perfetto's own format, which is far smaller\n"
	"  --format folded      .folded: stacks for FlameGraph and speedscope\n"
	"  --format flame       .svg: a flame graph\n"
	"  --format html        .html: a page with a profile, a flame graph and single calls\n"
	"  --format sqlite      .sqlite or .db: a database of the calls and all other events\n"
	"  --format csv         .csv: a table with a row for each call\n"
	"  --weight calls|time  by default time, if every recording has durations\n"
	"  --weight running|irq|runnable|sleeping\n"
	"                       only that part of the time; needs a recording with --sched\n"
	"  --title TEXT         of a flame graph or a page; by default the file's name\n"
	"  --conventions FILE   which results a page takes for failures, as for errors\n"
	"  --codes FILE         a C header that names those results\n"
	SELECT_HELP,
	.example = "kftrace export -o flame.svg",
	.run = run,
};
