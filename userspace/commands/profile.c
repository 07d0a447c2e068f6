// SPDX-License-Identifier: GPL-2.0
/* kftrace profile: parses the options, adds up the calls, and runs the view of the chosen mode. */
#include "base/array.h"
#include "base/number.h"
#include "commands/command.h"
#include "commands/profile_by.h"
#include "commands/select.h"
#include "file/chunk.h"
#include "import/input.h"
#include "views/pairs.h"
#include "views/profile.h"

struct request {
	struct profile_options view;
	struct strings inputs;
	const char *path;	/* the one that messages name */
	const char *hist, *diff, *slowest, *iterations;	/* the modes; the table is the default */
	struct pairs pairs;	/* the ends that --pair gives, which is one more mode */
	const char *sort;
	struct strings by;
	struct grouping grouping;	/* made from @by */
	bool has_mode;
	bool by_calls;		/* --slowest compares calls, even if they begin requests */
	bool misused;		/* the options do not fit the recording */
	char **argv;
	const char *func;	/* the second value of --slowest */
	u64 count;		/* its first value, as a number */
};

static int set_order(void *request, const char *key)
{
	int column = match_string(column_names, ARRAY_SIZE(column_names), key);

	if (column < 0)
		return complain("--sort '%s': expected calls, total, self, mean, p50, p99, max, open or name"
				MORE "or running, irq, runnable or sleeping, also after 'self-'",
				shown(key));
	((struct request *)request)->view.order = column;
	return 0;
}

/* Whether @word, which follows --slowest N, is its FUNC. That is optional, and FILE may follow. */
static bool is_func(const char *word)
{
	return word && *word != '-' && !glob_match("*.kft", word) && !glob_match("*.kft.old", word) &&
	       !strchr(word, '/') && !(strchr(word, '.') && input_is_profile(word));
}

static int bad_slowest(const struct request *request)
{
	return complain("--slowest '%s': expected a number from 1 to %d and a function" MORE
			"only a recording made with --follow needs no function" MORE
			"try: kftrace profile --slowest 3 FUNC", shown(request->slowest),
			SLOWEST_MAX);
}

static int set_mode(void *context, const char *value)
{
	struct request *request = context;

	if (request->has_mode)
		return complain("profile takes only one of --hist, --diff, --slowest, --iterations and --pair");
	request->has_mode = true;
	if (request->slowest && is_func(request->argv[optind]))
		request->func = request->argv[optind++];
	return 0;
}

static int add_pair(void *context, const char *value)
{
	struct request *request = context;

	if (!request->pairs.nr_ends[PAIR_TAKE] && set_mode(request, value))
		return -1;
	return pairs_add_option(&request->pairs, value);
}

static int select_pid(void *request, const char *value)
{
	return select_option(&((struct request *)request)->view.selection, 'P', value);
}

static int parse_by(struct request *request)
{
	struct grouping *grouping = &request->grouping;

	if (request->by.count && request->has_mode && !request->hist && !request->diff)
		return complain("--by divides only the table, --hist and --diff");
	grouping->describe = request->view.json ? describe_group_json : describe_group_text;
	for (size_t i = 0; i < request->by.count; i++) {
		if (grouping_parse(grouping, request->by.all[i], request->hist,
				   &request->view.selection))
			return -1;
	}
	return 0;
}

static int parse(int argc, char **argv, struct request *request)
{
	const struct verb_option options[] = {
		{ NULL, 'i', .values = &request->inputs },
		{ "json", .flag = &request->view.json },
		{ "sort", .value = &request->sort, .parse = set_order },
		{ "by", .values = &request->by },
		{ "hist", .value = &request->hist, .parse = set_mode },
		{ "diff", .value = &request->diff, .parse = set_mode },
		{ "slowest", .value = &request->slowest, .parse = set_mode },
		{ "calls", .flag = &request->by_calls },
		{ "iterations", .value = &request->iterations, .parse = set_mode },
		{ "pair", .parse = add_pair },
		/* These abbreviations of --pid and --iterations are older than --pair and --if. */
		{ "p", .parse = select_pid },
		{ "i", .value = &request->iterations, .parse = set_mode },
		{ 0 }
	};

	if (parse_options(argc, argv, options, request, &request->view.selection))
		return -1;
	if (request->slowest && !request->func && is_func(argv[optind]))
		request->func = argv[optind++];
	if (request->slowest && (!parse_number(request->slowest, 10, &request->count) ||
				 !request->count || request->count > SLOWEST_MAX))
		return bad_slowest(request);
	if (request->by_calls && !request->func)
		return complain("--calls goes only with --slowest N FUNC");
	if (request->sort && request->has_mode && !request->diff)
		return complain("--sort orders only the table and --diff");
	if (request->iterations && request->view.selection.by_duration)
		return complain("--slower-than does not go with --iterations" MORE
				"to narrow the traced functions, use -l or -g");
	if (parse_by(request) || take_input(argc, argv, &request->inputs))
		return -1;
	request->path = input_main_path(&request->inputs);
	request->view.path = strcmp(request->path, FILE_DEFAULT) ? request->path : NULL;
	return 0;
}

/* Refuses to sort by a part of the time if the recording at @path does not have it. */
static int check_order(const struct request *request, const struct source *source, const char *path)
{
	enum profile_column order = request->view.order;

	if (order < PROFILE_SPLIT || order == PROFILE_NAME || source->info.sched)
		return 0;
	return complain("--sort %s: %s does not say where its calls' time went" MORE
			"record with --sched", column_names[order], shown(path));
}

/* Fills in @paths from @source. Fails if the recording lacks a value that --by needs. */
static int add_up(struct request *request, struct paths *paths, struct source *source)
{
	struct grouping *grouping = &request->grouping;

	*paths = (struct paths){
		.shallow = true, .no_edges = true, .grouping = grouping->count ? grouping : NULL,
	};
	if (grouping_check(grouping, source))
		return -1;
	paths_read(paths, source, &request->view.selection);
	return grouping_finish(grouping);
}

static int show_slowest(struct request *request, struct paths *paths, struct source *source,
			struct writer *out)
{
	struct func *func = request->func ? profile_timed_func(paths, request->func) : NULL;
	struct source *again = func || !request->func ? source->reopen(source) : NULL;
	int result = 0;

	if (!again)
		return -1;
	if (!func || (func->is_root && again->info.follow && !request->by_calls))
		result = view_slowest_requests(paths, again, func, request->count, &request->view,
					       out);
	else
		view_slowest(paths, again, func, request->count, &request->view, out);
	return source_close(again) ?: result;
}

static int show_table(struct request *request, const struct paths *paths, struct source *source,
		      struct writer *out)
{
	struct source *again;

	if (!source->imports || source->imports->recording)
		view_profile(paths, &request->view, out);
	if (!source->imports)
		return 0;
	again = source->reopen(source);
	if (!again)
		return -1;
	view_gpu_totals(again, &request->view, out);
	return source_close(again);
}

/* What can be read of a damaged file is shown, and the result is still a failure. */
static int show_totals(struct request *request, struct source *source, struct writer *out)
{
	struct paths paths __cleanup(paths_free) = { 0 };
	struct selection *selection = &request->view.selection;
	bool by_duration = selection->by_duration;
	int result = 0;

	/* A root that returns at once can still begin a slow request. */
	if (request->slowest && source->info.follow && !request->by_calls)
		selection->by_duration = false;
	if (add_up(request, &paths, source) || selection_lacks_values(selection))
		return -1;
	selection->by_duration = by_duration;
	if (request->hist)
		result = view_histogram(&paths, request->hist, &request->view, out);
	else if (request->slowest)
		result = show_slowest(request, &paths, source, out);
	else
		result = show_table(request, &paths, source, out);
	writer_flush(out);
	losses_warn(&paths.losses, NULL);
	return result;
}

static void write_side(struct writer *out, const char *title, const char *path,
		       const struct paths *paths)
{
	u64 calls = paths->root.calls_within;
	char text[NUMBER_MAX];

	writer_printf(out, "# %-7s %s, %llu call%s, ", title, shown(path), calls, plural(calls));
	if (paths->open.calls)
		put_time_in_all(out, paths);
	else
		put_string(out, paths->timed ? duration_text(paths->root.ns_within, text) :
					       "no durations");
	put_char(out, '\n');
}

static int show_diff(struct request *request, struct source *source, struct writer *out)
{
	struct source *other = input_open_one(request->diff);
	struct paths before __cleanup(paths_free) = { 0 };
	struct paths after __cleanup(paths_free) = { 0 };

	if (!other)
		return -1;
	if (check_order(request, other, request->diff) || add_up(request, &before, other) ||
	    add_up(request, &after, source) || selection_lacks_values(&request->view.selection)) {
		source_close(other);
		return -1;
	}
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
	struct source *again = source->reopen(source);
	int result;

	if (!again)
		return -1;
	result = view_iterations(source, again, request->iterations, &request->view, out);
	return source_close(again) ?: result;
}

static int show(struct request *request, struct writer *out)
{
	struct source *source = input_open(&request->inputs);
	int result;

	if (!source)
		return -1;
	request->misused = request->slowest && !request->func && !source->info.follow;
	if (request->misused)
		result = bad_slowest(request);
	else if (check_order(request, source, request->path))
		result = -1;
	else if (request->pairs.nr_ends[PAIR_TAKE])
		result = view_pairs(&request->pairs, source, &request->view, out);
	else if (request->diff)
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
	if (request.misused)
		status = EXIT_USAGE;
	pairs_free(&request.pairs);
	selection_free(&request.view.selection);
	grouping_free(&request.grouping);
	free(request.by.all);
	free(request.inputs.all);
	return status;
}

const struct command profile_command = {
	.name = "profile",
	.synopsis = "[OPTION...] [[-i] FILE]...",
	.summary = "show the calls and the time of each function",
	.details =
	"Prints each function's calls, total and self time, mean, p50, p99 and maximum.\n"
	"Times need a recording made with --graph or -g; any other gives counts. A row\n"
	"shows the tracer's estimated share of its total time if that is over a tenth.\n"
	"The time of calls that were still open at the end has a column of its own.\n\n"
	INPUT_HELP
	"  --sort KEY           calls, total (the default), self, mean, p50, p99, max, open or\n"
	"                       name; after --sched also running, irq, runnable or sleeping\n"
	"                       for a part of the total time, and self-running and so on\n"
	"  --by FUNC:EXPR       a row or a histogram for each value of a parameter, $retval\n"
	"                       or a fetched value; FUNC may be left to --hist or -l\n"
	"  --by caller          the same for every function; also task, comm, pid, tid, cpu\n"
	"  --hist FUNC          a histogram of the function's durations\n"
	"  --diff BEFORE.kft    what changed from that recording to this one\n"
	"  --slowest N FUNC     the trees of its N slowest calls, each beside a typical one\n"
	"                       After --follow, if FUNC is a root or is left out: the N\n"
	"                       slowest whole requests, each with its critical path\n"
	"  --calls              makes --slowest compare the calls of a root all the same\n"
	"  --iterations NAME    the spans or GPU kernels, and the traced time, of each range of\n"
	"                       that name; ProfilerStep is each of PyTorch's numbered steps.\n"
	"                       With a GPU profile, also what ran while the GPU was idle\n"
	"  --pair 'A => B'      the time from each call that takes a value to the call that\n"
	"                       releases it, and the calls left over. Each side is FUNC:EXPR,\n"
	"                       as in 'my_alloc:$retval => my_free:buffer', and may end in\n"
	"                       ' if CONDITION'. Repeat it to add functions to both sides\n"
	"  --json               one object a line\n"
	SELECT_HELP,
	.example = "kftrace profile --sort self",
	.run = run,
};
