// SPDX-License-Identifier: GPL-2.0
/* kftrace diff: reads two recordings, compares them, and reads them again for what is shown. */
#include "commands/command.h"
#include "commands/pager.h"
#include "commands/select.h"
#include "import/input.h"
#include "views/diff.h"

static int ignore(void *diff, const char *text)
{
	return diff_values_add_pattern(&((struct diff *)diff)->trees.values, text, true);
}

static int ignore_all(void *diff, const char *unused)
{
	return ignore(diff, "*");
}

static int compare(void *diff, const char *text)
{
	return diff_values_add_pattern(&((struct diff *)diff)->trees.values, text, false);
}

static int set_first(void *diff, const char *text)
{
	return parse_positive("--first", NULL, text, &((struct diff *)diff)->wanted);
}

static int take_paths(int argc, char **argv, struct diff_run runs[2])
{
	if (argc - optind < 2)
		return complain("diff needs two recordings" MORE "try: kftrace diff good.kft bad.kft");
	runs[GOOD].path = argv[optind++];
	runs[BAD].path = argv[optind++];
	return expect_no_operands(argc, argv);
}

/* Warns if the two were recorded with other settings, whose effects would pass for differences. */
static void check_settings(const struct diff_trees *trees)
{
	static const char *const keys[] = {
		"setting:roots", "setting:notrace", "setting:max_graph_depth",
	};
	const struct source *good = trees->runs[GOOD].source, *bad = trees->runs[BAD].source;

	if (good->info.graph != bad->info.graph)
		complain("only one recording has a call graph, so only the entries are compared");
	else if (good->info.follow != bad->info.follow)
		complain("only one recording has --follow, so its hand-offs will be differences");
	for (size_t i = 0; i < ARRAY_SIZE(keys) && !trees->flat; i++) {
		if (strcmp(metadata_get(&good->header, keys[i]) ?: "",
			   metadata_get(&bad->header, keys[i]) ?: ""))
			complain("the recordings differ in the setting '%s', so they may hold other calls",
				 strchr(keys[i], ':') + 1);
	}
}

static int read_runs(struct diff_trees *trees)
{
	for (struct diff_run *run = trees->runs; run <= trees->runs + BAD; run++) {
		run->source = input_open_one(run->path);
		if (!run->source)
			return -1;
		run->filters_tasks = *(metadata_get(&run->source->header, "setting:tasks") ?: "");
		trees->flat |= !run->source->info.graph;
	}
	check_settings(trees);
	diff_tree_read(trees, GOOD);
	diff_tree_read(trees, BAD);
	if (!trees->runs[GOOD].calls && !trees->runs[BAD].calls)
		return complain("there is nothing to compare: neither recording has a%s call",
				trees->selection->narrowed ? " selected" : "");
	for (size_t i = 0; i < trees->values.nr_patterns; i++) {
		const struct value_pattern *pattern = &trees->values.patterns[i];

		if (!pattern->used && strcmp(pattern->given, "*"))
			complain("no recorded value matches '%s'", shown(pattern->given));
	}
	return 0;
}

/* Whatever is wrong with a file has been said at the first reading. */
static int read_again(struct diff_trees *trees, int side)
{
	struct diff_run *run = &trees->runs[side];
	bool found = false;

	if (!run->spots.count)
		return 0;
	messages_mute(true);
	source_close(run->source);
	run->source = input_open_one(run->path);
	if (run->source)
		found = diff_tree_find_spots(trees, side);
	messages_mute(false);
	return found ? 0 : complain("%s: it has changed, or cannot be read twice" MORE
				    "compare a finished copy of it", shown(run->path));
}

static int compare_runs(struct diff *diff, bool json, bool paged, struct writer *out)
{
	struct diff_trees *trees = &diff->trees;
	bool colour = terminal_has_colour(out->fd), damaged;
	pid_t pager;

	if (read_runs(trees))
		return EXIT_FAILURE;
	damaged = trees->runs[GOOD].source->incomplete || trees->runs[BAD].source->incomplete;
	diff_compare(diff);
	if (read_again(trees, GOOD) || read_again(trees, BAD))
		return EXIT_FAILURE;
	diff_choose(diff);
	pager = paged && !json ? pager_start(out) : 0;
	if (json)
		view_diff_json(diff, out);
	else
		view_diff_text(diff, colour, out);
	pager_finish(pager, out);
	if (damaged || selection_missed(trees->selection))
		return EXIT_FAILURE;
	if (diff->total)
		return EXIT_PARTED;
	/* A crash cuts a recording off, so a script must not take this for a good run. */
	return trees->runs[GOOD].losses.partial || trees->runs[BAD].losses.partial ? EXIT_FAILURE :
										     EXIT_SUCCESS;
}

static int run(int argc, char **argv, struct writer *out)
{
	struct selection selection = { 0 };
	struct diff diff = { { .selection = &selection }, .wanted = 1 };
	bool json = false, all = false, no_pager = false;
	const struct verb_option options[] = {
		{ "first", .parse = set_first },
		{ "all", .flag = &all },
		{ "ignore", .parse = ignore },
		{ "no-args", .flag = &(bool){ false }, .parse = ignore_all },
		{ "compare", .parse = compare },
		{ "loops", .flag = &diff.loops_count },
		{ "json", .flag = &json },
		{ "no-pager", .flag = &no_pager },
		{ 0 }
	};
	int status = parse_options(argc, argv, options, &diff, &selection) ?:
		     take_paths(argc, argv, diff.trees.runs);

	if (all)
		diff.wanted = ~0ULL;
	status = status ?: compare_runs(&diff, json, !no_pager, out);
	for (int side = GOOD; side <= BAD; side++) {
		if (diff.trees.runs[side].source)
			source_close(diff.trees.runs[side].source);
	}
	diff_free(&diff);
	selection_free(&selection);
	return status < 0 ? EXIT_USAGE : status;
}

const struct command diff_command = {
	.name = "diff",
	.synopsis = "[OPTION...] GOOD BAD",
	.summary = "show where two runs first part",
	.details =
	"Aligns the calls of two recordings, and shows the first other call, result or\n"
	"argument, and where an error began that only BAD has. Addresses, times, pids,\n"
	"CPUs, the order of tasks and the lengths of loops are no difference. Exits with\n"
	"0 if the runs do not part, and with 3 if they do.\n\n"
	"  --first N            the first N differences; by default 1\n"
	"  --all                every difference\n"
	"  --ignore NAME        not this argument or member, which can be a glob, and\n"
	"                       follow FUNC:; '$retval' is the result\n"
	"  --no-args            no argument, but only calls and results\n"
	"  --compare NAME       this value, even if it looks like an address or a time\n"
	"  --loops              a loop of another length is a difference too\n"
	"  --json               one object a line\n"
	"  --no-pager           write to the terminal directly\n"
	SELECT_HELP,
	.example = "kftrace diff yesterday.kft today.kft",
	.run = run,
};
