// SPDX-License-Identifier: GPL-2.0
/* kftrace graph: builds the call graph of a recording, of modules, or of both, and shows it. */
#include <strings.h>
#include <unistd.h>

#include "base/array.h"
#include "base/file.h"
#include "base/number.h"
#include "commands/command.h"
#include "file/chunk.h"
#include "file/output.h"
#include "import/input.h"
#include "views/graph.h"
#include "views/totals.h"

enum format { FORMAT_UNSET, FORMAT_TEXT, FORMAT_JSON, FORMAT_DOT, FORMAT_SVG, FORMAT_PNG };

static const struct {
	const char *name;
	enum format format;
} formats[] = {
	{ "text", FORMAT_TEXT }, { "txt", FORMAT_TEXT }, { "json", FORMAT_JSON },
	{ "jsonl", FORMAT_JSON }, { "dot", FORMAT_DOT }, { "gv", FORMAT_DOT },
	{ "svg", FORMAT_SVG }, { "png", FORMAT_PNG },
};

struct request {
	struct strings inputs;
	const char *output;
	struct strings modules, roots;
	enum format format;
	bool all, json;
	struct selection selection;
	struct reach reach;
};

static enum format format_named(const char *name)
{
	for (size_t i = 0; i < ARRAY_SIZE(formats); i++) {
		if (!strcasecmp(name, formats[i].name))
			return formats[i].format;
	}
	return FORMAT_UNSET;
}

/* @name is NULL for --json. */
static int set_format(void *context, const char *name)
{
	enum format format = format_named(name ?: "json");
	struct request *request = context;

	if (!format)
		return complain("--format '%s': expected text, json, dot, svg or png", shown(name));
	if (request->format && request->format != format)
		return complain("graph writes one format at a time; give --format or --json once");
	request->format = format;
	return 0;
}

static int set_input(void *context, const char *path)
{
	struct strings *inputs = &((struct request *)context)->inputs;

	if (inputs->count && !input_is_profile(path) && !input_is_profile(input_main_path(inputs)))
		return complain("graph reads one recording, and '%s' is a second", shown(path));
	array_add(inputs->all, inputs->count, path);
	return 0;
}

static int set_depth(void *request, const char *value)
{
	u64 depth;

	if (!parse_number(value, 10, &depth) || depth >= GRAPH_UNREACHED)
		return complain("--depth '%s': expected a number of levels, as in 3", shown(value));
	((struct request *)request)->reach.depth = (unsigned int)depth;
	return 0;
}

static int settle_format(struct request *request)
{
	const char *suffix = request->output ? strrchr(basename(request->output), '.') : NULL;

	if (!request->format)
		request->format = suffix ? format_named(suffix + 1) : FORMAT_TEXT;
	if (!request->format)
		return complain("-o '%s': its suffix names no format" MORE
				"end it in .txt, .json, .dot, .svg or .png, or give --format",
				shown(request->output));
	return 0;
}

static bool is_one_of(const char *path, const struct strings *files)
{
	for (size_t i = 0; path && i < files->count; i++) {
		if (same_file(path, files->all[i]))
			return true;
	}
	return false;
}

static int parse(int argc, char **argv, struct request *request)
{
	const struct verb_option options[] = {
		{ NULL, 'i', .parse = set_input },
		{ NULL, 'o', .value = &request->output },
		{ "json", .flag = &request->json, .parse = set_format },
		{ "format", .parse = set_format },
		{ "static", .values = &request->modules },
		{ "reverse", .flag = &request->reach.reverse },
		{ "depth", .parse = set_depth },
		{ "all", .flag = &request->all },
		/* This hides the long form of -g, which cannot start from code or go to callers. */
		{ "root", .values = &request->roots },
		{ 0 }
	};

	if (parse_options(argc, argv, options, request, &request->selection))
		return -1;
	if ((optind < argc || !request->modules.count) && take_input(argc, argv, &request->inputs))
		return -1;
	if (!request->inputs.count && request->selection.narrowed)
		return complain("there is no recording to select calls from" MORE
				"add -i FILE, or narrow the code's graph with --root and --depth");
	if (is_one_of(request->output, &request->modules) ||
	    is_one_of(request->output, &request->inputs))
		return complain("-o %s would overwrite a file that is being read" MORE
				"name another file", shown(request->output));
	return settle_format(request);
}

static int refuse_terminal(const struct request *request, int fd)
{
	if (request->format == FORMAT_PNG && isatty(fd))
		return complain("a PNG is not for a terminal" MORE "try: -o graph.png");
	return 0;
}

static int draw(const struct request *request, const struct graph *graph, struct writer *out)
{
	if (request->format == FORMAT_PNG || request->format == FORMAT_SVG)
		return refuse_terminal(request, out->fd) ?:
		       view_graph_picture(graph, &request->reach,
					  request->format == FORMAT_PNG ? "png" : "svg", out);
	if (request->format == FORMAT_DOT)
		view_graph_dot(graph, &request->reach, out);
	else if (request->format == FORMAT_JSON)
		view_graph_json(graph, &request->reach, out);
	else
		view_graph_text(graph, &request->reach, out);
	return 0;
}

/* The file is made last, so that Ctrl-C during a slow layout leaves nothing behind. */
static int draw_to_file(const struct request *request, const struct graph *graph)
{
	struct bytes drawn __cleanup(bytes_free) = { 0 };
	struct writer *out = writer_open_bytes(&drawn);
	int err = draw(request, graph, out);
	struct output file;

	if (writer_close(out) || err || output_create(&file, request->output))
		return -1;
	out = writer_open(file.fd);
	err = refuse_terminal(request, file.fd);
	if (!err)
		put_bytes(out, drawn.data, drawn.size);
	err = writer_close(out) ?: err ?: output_publish(&file);
	return output_close(&file) ?: err;
}

static int show(struct request *request, struct graph *graph, struct writer *out)
{
	for (size_t i = 0; i < request->roots.count; i++) {
		if (graph_start_at(graph, &request->reach, request->roots.all[i]))
			return -1;
	}
	request->reach.only_ran = graph->paths && graph->has_code && !request->all;
	graph_reach(graph, &request->reach);
	if (graph->paths ? !graph->paths->root.calls_within : !request->reach.nr_starts)
		graph_note(graph, xstrdup("the recording has no calls, or none that were selected"));
	for (size_t i = 0; i < graph->nr_notes; i++)
		complain("%s", graph->notes[i]);
	return request->output ? draw_to_file(request, graph) : draw(request, graph, out);
}

/* A call that the selection leaves out counts as not traced. */
static void apply_selection(struct coverage *coverage, const struct selection *selection)
{
	coverage->chosen = &selection->functions;
	coverage->chosen_roots = &selection->roots;
	coverage->blind |= selection->by_duration;
	coverage->some_tasks |= selection->tasks.count || selection->comms.count ||
				selection->cpus.count;
	coverage->some_calls |= selection->from_ns || selection->has_end;
	if (selection->pruning)
		coverage_prune(coverage, selection->pruning);
}

static int show_recording(struct request *request, struct code *const *codes, struct writer *out)
{
	struct source *source = input_open(&request->inputs);
	struct graph graph __cleanup(graph_free) = { 0 };
	struct paths paths __cleanup(paths_free) = { .shallow = true };
	struct coverage coverage;
	int err;

	if (!source)
		return -1;
	paths_read(&paths, source, &request->selection);
	coverage_read(&coverage, &source->header);
	apply_selection(&coverage, &request->selection);
	/* Without a graph, -g keeps the roots' own calls and nothing beneath them. */
	coverage.blind |= request->selection.roots.count && !source->info.graph;
	coverage.damaged = paths.losses.partial;
	graph_note(&graph, losses_caveat(&paths.losses));
	if (request->modules.count && coverage.is_dump)
		graph_note(&graph, xstrdup("a dump is judged by the rules at the time when it was saved"));
	err = selection_missed(&request->selection) ? -1 :
	      graph_build(&graph, &paths, &coverage, codes, request->modules.count) ?:
	      show(request, &graph, out);
	coverage_free(&coverage);
	return source_close(source) ?: err;
}

static int read_modules(const struct strings *paths, struct code **codes)
{
	for (size_t i = 0; i < paths->count; i++) {
		codes[i] = code_read(paths->all[i]);
		if (!codes[i])
			return -1;
		for (size_t j = 0; j < i; j++) {
			if (!strcmp(codes[i]->module, codes[j]->module))
				return complain("%s and %s are both the module %s; give one of them",
						codes[j]->path, codes[i]->path, codes[i]->module);
		}
	}
	return 0;
}

static int read_and_show(struct request *request, struct writer *out)
{
	struct code **codes __free(free) = xcalloc(request->modules.count + 1, sizeof(*codes));
	int err = read_modules(&request->modules, codes);
	struct graph graph __cleanup(graph_free) = { 0 };

	if (!err && request->inputs.count)
		err = show_recording(request, codes, out);
	else if (!err)
		err = graph_build(&graph, NULL, NULL, codes, request->modules.count) ?:
		      show(request, &graph, out);
	for (size_t i = 0; codes[i]; i++)
		code_free(codes[i]);
	return err;
}

static int run(int argc, char **argv, struct writer *out)
{
	struct request request = { .reach.depth = GRAPH_UNREACHED };
	int status = EXIT_USAGE;

	if (!parse(argc, argv, &request))
		status = read_and_show(&request, out) ? EXIT_FAILURE : EXIT_SUCCESS;
	selection_free(&request.selection);
	reach_free(&request.reach);
	free(request.modules.all);
	free(request.roots.all);
	free(request.inputs.all);
	return status;
}

const struct command graph_command = {
	.name = "graph",
	.synopsis = "[OPTION...] [--static MODULE]... [[-i] FILE]",
	.summary = "show who calls whom, as a tree or a picture",
	.details =
	"Shows the calls of a recording, those in a module's code, or both: then also the\n"
	"paths never taken and the targets of indirect calls. It does not need root.\n\n"
	"  -i FILE              the recording; without --static, by default " FILE_DEFAULT "\n"
	"  --static MODULE      read the calls in this .ko file; can be repeated\n"
	"  --root FUNC          start at this function, or at those of a glob; can be repeated\n"
	"  --reverse            go from functions to their callers\n"
	"  --depth N            go at most N calls from the start\n"
	"  --all                with code and a recording, also go on from what did not run\n"
	"  --format FORMAT      text, json, dot, or through Graphviz svg or png\n"
	"  --json               one object a function, edge and indirect call\n"
	"  -o FILE              write there, by default in the format of its suffix\n"
	"  -g PATTERN           count only calls of these, with all beneath them\n"
	"  -l, -n, --if, --max-graph-depth, -P, --comm, --cpu, --from, --to, --slower-than\n"
	"                       count only some calls, as in report\n",
	.example = "kftrace graph --root 'uvm_vm_fault*' -o faults.svg",
	.run = run,
};
