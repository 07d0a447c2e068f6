// SPDX-License-Identifier: GPL-2.0
#include <search.h>

#include "base/array.h"
#include "base/message.h"
#include "calls/blame.h"
#include "views/error_sites.h"
#include "views/errors.h"

#define DISMISSED_SHOWN	3

/* The chains that have the same functions, errors and outcome. */
struct group {
	struct bytes key;	/* the outcome, and each function with its error */
	struct bytes text;	/* its first chain as printed, without the count */
	enum outcome outcome;
	bool guessed;		/* every error in it is a guess */
	bool routine;		/* every error in it is one that a healthy system has too */
	size_t order;
	u64 count;
	struct sites sites;
};

struct errors {
	struct blame blame;	/* first, so that a callback can cast to this struct */
	const struct errors_options *options;
	void *by_key;
	struct group **groups;
	size_t nr_groups;
	struct site_printer printer;
	bool printed;
};

static int by_key(const void *a, const void *b)
{
	const struct group *one = a, *other = b;

	return strcmp((const char *)one->key.data, (const char *)other->key.data);
}

static void free_group(void *item)
{
	struct group *group = item;

	bytes_free(&group->key);
	bytes_free(&group->text);
	sites_free(&group->sites);
	free(group);
}

static void found(struct blame *blame, const struct finding *finding)
{
	struct group *group = xcalloc(1, sizeof(*group)), *known;
	struct errors *errors = (struct errors *)blame;
	struct chain chain = chain_of(finding);

	chain_key(blame->source, &chain, &group->key);
	known = xtsearch(group, &errors->by_key, by_key);
	if (!known->count++) {
		struct writer *text = writer_open_bytes(&group->text);

		group->outcome = chain.outcome;
		group->guessed = chain.guessed;
		group->routine = chain.routine;
		group->order = errors->nr_groups;
		array_add(errors->groups, errors->nr_groups, group);
		if (errors->options->json)
			chain_print_json(blame->source, &chain, text);
		else
			chain_print(blame->source, &chain, text);
		writer_close(text);
	} else {
		free_group(group);
	}
	sites_add(&known->sites, &chain, finding);
	free(chain.steps);
}

static int by_weight(const void *a, const void *b)
{
	const struct group *one = *(struct group *const *)a, *other = *(struct group *const *)b;

	return ascending(one->outcome == OUTCOME_HANDLED, other->outcome == OUTCOME_HANDLED) ?:
	       ascending(one->guessed, other->guessed) ?: ascending(one->routine, other->routine) ?:
	       ascending(one->outcome, other->outcome) ?: descending(one->count, other->count) ?:
	       ascending(one->order, other->order);
}

/* Returns how many errors it left out. */
static u64 print_groups(struct errors *errors, struct writer *out)
{
	struct json json = { .out = out };
	bool only_handled;
	u64 hidden = 0;
	size_t i;

	if (!errors->nr_groups)
		return 0;
	qsort(errors->groups, errors->nr_groups, sizeof(*errors->groups), by_weight);
	only_handled = errors->groups[0]->outcome == OUTCOME_HANDLED;
	for (i = 0; i < errors->nr_groups; i++) {
		struct group *group = errors->groups[i];

		if (group->outcome == OUTCOME_HANDLED && !errors->options->all &&
		    (!only_handled || group->guessed)) {
			hidden += group->count;
			continue;
		}
		if (errors->options->json) {
			json_object(&json, NULL);
			json_u64(&json, "count", group->count);
			json_splice(&json, group->text.data, group->text.size);
			sites_print(&errors->printer, &group->sites, &json);
			json_end_line(&json);
		} else {
			writer_printf(out, "%s%llu x ", errors->printed ? "\n" : "", group->count);
			put_bytes(out, group->text.data, group->text.size);
			sites_print(&errors->printer, &group->sites, NULL);
		}
		errors->printed = true;
	}
	writer_flush(out);
	return hidden;
}

static int by_count(const void *a, const void *b)
{
	const struct dismissed *one = a, *other = b;

	return descending(one->count, other->count) ?:
	       strcmp(one->symbol->name, other->symbol->name);
}

/* It names the functions with the most such results, or all of them. */
static void warn_of_dismissed(const struct map *map, bool all)
{
	struct dismissed *sorted __free(free) = NULL;
	struct bytes list __cleanup(bytes_free) = { 0 };
	size_t count = 0, i;

	for (i = 0; i < map->size; i++) {
		if (map->slots[i].value)
			array_add(sorted, count, *(struct dismissed *)map->slots[i].value);
	}
	if (!count)
		return;
	array_sort(sorted, count, by_count);
	for (i = 0; i < count && (all || i < DISMISSED_SHOWN); i++)
		bytes_printf(&list, "%s%s (%llu)", i ? ", " : "", sorted[i].symbol->name,
			     sorted[i].count);
	if (i < count)
		bytes_printf(&list, ", and %zu more that --all names", count - i);
	complain("negative results that are guessed to be plain numbers, not errors: %s" MORE
		 "to count a function's as errors, give --conventions the line: function NAME negative",
		 (const char *)list.data);
}

static void print_hints(const struct errors *errors)
{
	const struct image *image = errors->printer.without_dwarf;

	if (image && image->build_id)
		complain("for source lines, give --debuginfo a file with the DWARF of this build of %s",
			 image->name);
	else if (image)
		complain("for source lines, link %s with --build-id", image->name);
	if (!metadata_has_extra(&errors->blame.source->header, "log"))
		complain("for the log lines of each failure, record with --log");
}

static int print_warnings(const struct errors *errors, u64 hidden)
{
	const struct blame *blame = &errors->blame;
	const struct status_type *unnamed = blame->conventions->unnamed;
	const struct imports *imports = blame->calls.ahead.source->imports;

	if (blame->calls.gaps.count)
		complain("the recording lost events: counts may be low, and origins may lie deeper");
	if (blame->calls.losses.forgotten)
		complain(FORGOTTEN_TEXT, blame->calls.losses.forgotten);
	if (blame->calls.losses.handoffs_forgotten)
		complain(HANDOFFS_FORGOTTEN_TEXT, blame->calls.losses.handoffs_forgotten);
	if (imports && !imports->recording)
		return complain("a GPU profile has no results of the driver's calls" MORE
				"add the recording that was made beside it with -i");
	if (!blame->returns)
		return complain("the recording has no returns, so its errors cannot be seen"
				MORE "record with --graph, while the traced functions run");
	if (blame->unreturned)
		complain("calls whose entry or return was not recorded, and which are not judged: %llu",
			 blame->unreturned);
	if (blame->guesses)
		complain("results of functions without types are guessed from the register"
			 MORE "for types, build with -g, or give record or dump --debuginfo PATH");
	if (unnamed)
		complain("for the names of %s codes, give --codes the driver's %s", unnamed->name,
			 basename(unnamed->header));
	warn_of_dismissed(&blame->dismissed, errors->options->all);
	if (errors->printed && errors->options->lines)
		print_hints(errors);
	if (hidden)
		complain("handled errors, which --all shows: %llu", hidden);
	if (!errors->nr_groups)
		complain("no traced call%s returned an error",
			 errors->options->selection.requests.count ? " of those requests" :
			 errors->options->selection.narrowed ? " that was selected" : "");
	return 0;
}

int view_errors(struct source *source, struct errors_options *options, struct writer *out)
{
	struct errors errors = {
		.blame = {
			.source = source, .conventions = &options->conventions,
			.selection = &options->selection, .found = found,
		},
		.options = options,
		.printer = { .finder = { .source = source, .lines = options->lines }, .out = out },
	};
	int status;

	selection_check(&options->selection, source);
	if (selection_missed(&options->selection))
		return -1;
	errors.printer.finder.is_pruned = options->selection.pruning;
	blame_run(&errors.blame);
	selection_finish(&options->selection);
	status = print_warnings(&errors, print_groups(&errors, out));
	tdestroy(errors.by_key, free_group);
	free(errors.groups);
	line_finder_free(&errors.printer.finder);
	map_clear(&errors.blame.dismissed, free);
	return status;
}
