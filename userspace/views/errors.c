// SPDX-License-Identifier: GPL-2.0
#include <search.h>

#include "base/array.h"
#include "base/message.h"
#include "calls/blame.h"
#include "views/errors.h"
#include "views/values.h"

#define INDENT_MAX	40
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
};

/* One line of a chain. */
struct step {
	const struct kft_event *entry;	/* NULL in a gap mark */
	const struct error_link *link;	/* NULL in a caller that was still running */
	bool untraced;		/* this is not the call of @entry, but the function that made it */
};

/* The calls from the top down to the origin of an error. */
struct chain {
	enum outcome outcome;
	struct step *steps;
	size_t count;
	struct step converter;	/* the call that translated the error for the origin, or zeroed */
	const char *error;	/* at the origin */
	bool guessed, routine;
};

struct errors {
	struct blame blame;	/* first, so that a callback can cast to this struct */
	const struct errors_options *options;
	void *by_key;
	struct group **groups;
	size_t nr_groups;
};

static const struct {
	const char *word, *remark;
} outcomes[] = {
	[OUTCOME_FAILED] = { "failed", "" },
	[OUTCOME_UNREPORTED] = { "unreported", ", not returned by the top-level call" },
	[OUTCOME_UNKNOWN] = { "unknown", ", returned to a caller that was not recorded" },
	[OUTCOME_HANDLED] = { "handled", ", handled" },
};

static const char *function_of(struct errors *errors, const struct step *step,
			       char address[NUMBER_MAX])
{
	const struct symbol *symbol;

	if (!step->entry)
		return GAP_MARK;
	symbol = step->untraced ? source_caller(errors->blame.source, step->entry) :
				  source_func(errors->blame.source, step->entry);
	if (symbol)
		return symbol->name;
	snprintf(address, NUMBER_MAX, "0x%llx",
		 step->untraced ? step->entry->caller : step->entry->func);
	return address;
}

static const char *error_of(const struct step *step)
{
	return step->link && step->link->result.kind == RESULT_ERROR ?
	       step->link->result.name : NULL;
}

static bool has_exit(const struct step *step)
{
	return step->link && step->link->result.kind != RESULT_UNRECORDED;
}

/* Prints " = RESULT". An error's name comes first, unless the value already shows it. */
static void put_step_result(struct writer *out, struct source *source, const struct step *step)
{
	const char *error = error_of(step);
	char value[VALUES_MAX + 1];
	struct writer text = writer_on(value, VALUES_MAX);

	if (has_exit(step))
		put_result(&text, "", source, &step->link->exit.event);
	else if (step->link)
		put_string(out, " (return not recorded)");
	else if (step->untraced)
		put_string(out, " (not traced)");
	/* A conventions file may have settled the doubt, and a guess is marked below. */
	if (error && text.at > value && text.at[-1] == '?')
		text.at--;
	*text.at = '\0';
	if (error && !strstr(value, error))
		writer_printf(out, *value ? " = %s /* %s */" : " = %s", error, value);
	else if (*value)
		writer_printf(out, " = %s", value);
	if (error && step->link->result.guessed)
		put_string(out, " (guessed)");
}

static void print_step(struct errors *errors, const struct step *step, size_t depth,
		       struct writer *out)
{
	struct source *source = errors->blame.source;
	char address[NUMBER_MAX];

	put_spaces(out, 2 + 2 * MIN(depth, INDENT_MAX));
	put_string(out, function_of(errors, step, address));
	if (step->entry && (step->untraced || !put_args(out, source, step->entry)))
		put_string(out, "()");
	put_step_result(out, source, step);
}

static void print_text(struct errors *errors, const struct chain *chain, struct writer *out)
{
	char address[NUMBER_MAX];

	writer_printf(out, "%s from %s%s\n", chain->error,
		      function_of(errors, &chain->steps[chain->count - 1], address),
		      outcomes[chain->outcome].remark);
	for (size_t i = 0; i < chain->count; i++) {
		print_step(errors, &chain->steps[i], i, out);
		put_char(out, '\n');
	}
	if (chain->converter.link) {
		print_step(errors, &chain->converter, chain->count, out);
		put_string(out, " (only converts it)\n");
	}
}

static void json_step(struct errors *errors, struct json *json, const char *key,
		      const struct step *step)
{
	struct source *source = errors->blame.source;
	char address[NUMBER_MAX];

	json_object(json, key);
	json_string(json, "func", function_of(errors, step, address));
	if (step->entry && !step->untraced)
		json_args(json, source, step->entry);
	if (has_exit(step))
		json_result(json, source, &step->link->exit.event);
	if (error_of(step))
		json_string(json, "error", error_of(step));
	json_flag(json, "guessed", error_of(step) && step->link->result.guessed);
	json_end_object(json);
}

static void print_json(struct errors *errors, const struct chain *chain, struct writer *out)
{
	struct json json = json_fragment(out);
	char address[NUMBER_MAX];

	json_string(&json, "origin", function_of(errors, &chain->steps[chain->count - 1], address));
	json_string(&json, "error", chain->error);
	json_string(&json, "outcome", outcomes[chain->outcome].word);
	json_flag(&json, "guessed", chain->guessed);
	json_flag(&json, "routine", chain->routine);
	json_array(&json, "chain");
	for (size_t i = 0; i < chain->count; i++)
		json_step(errors, &json, NULL, &chain->steps[i]);
	json_end_array(&json);
	if (chain->converter.link)
		json_step(errors, &json, "converter", &chain->converter);
}

static void list_steps(struct chain *chain, const struct call *caller,
		       const struct error_link *links)
{
	const struct call *call;
	size_t above = 0;

	for (call = caller; call; call = call->parent)
		above++;
	chain->count = above;
	for (const struct error_link *link = links; link; link = link->cause)
		chain->count++;
	chain->steps = xcalloc(chain->count + 1, sizeof(*chain->steps));
	for (size_t i = above; links; links = links->cause)
		chain->steps[i++] = (struct step){ .entry = &links->entry.event, .link = links };
	for (call = caller; call; call = call->parent)
		chain->steps[--above].entry = call->is_gap_mark ? NULL : &call->entry.event;
}

/* A converter is never an origin. Its caller is, even if that was not recorded. */
static void find_origin(struct chain *chain)
{
	const struct step last = chain->steps[chain->count - 1];

	chain->error = error_of(&last);
	if (!last.link->is_converter)
		return;
	chain->converter = last;
	chain->count--;
	if (!chain->count || !chain->steps[chain->count - 1].entry)
		chain->steps[chain->count++] = (struct step){ last.entry, .untraced = true };
}

static void weigh_chain(struct chain *chain, const struct error_link *link)
{
	chain->guessed = true;
	chain->routine = true;
	for (; link; link = link->cause) {
		if (link->result.kind != RESULT_ERROR)
			continue;
		chain->guessed &= link->result.guessed;
		/* A medium error becomes -ENODATA, which is routine elsewhere. */
		chain->routine &= link->result.routine &&
				  !(link->is_converter && link->result.is_errno);
	}
}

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
	free(group);
}

static void add_to_key(struct errors *errors, struct bytes *key, const struct step *step)
{
	char address[NUMBER_MAX];

	bytes_printf(key, "\n%s %s", function_of(errors, step, address), error_of(step) ?: "");
}

static void found(struct blame *blame, enum outcome outcome, const struct call *caller,
		  const struct error_link *links)
{
	struct group *group = xcalloc(1, sizeof(*group)), *known;
	struct errors *errors = (struct errors *)blame;
	struct chain chain = { .outcome = outcome };

	list_steps(&chain, caller, links);
	find_origin(&chain);
	bytes_printf(&group->key, "%d", outcome);
	for (size_t i = 0; i < chain.count; i++)
		add_to_key(errors, &group->key, &chain.steps[i]);
	if (chain.converter.link)
		add_to_key(errors, &group->key, &chain.converter);
	known = xtsearch(group, &errors->by_key, by_key);
	if (!known->count++) {
		struct writer *text = writer_open_bytes(&group->text);

		weigh_chain(&chain, links);
		group->outcome = outcome;
		group->guessed = chain.guessed;
		group->routine = chain.routine;
		group->order = errors->nr_groups;
		array_add(errors->groups, errors->nr_groups, group);
		if (errors->options->json)
			print_json(errors, &chain, text);
		else
			print_text(errors, &chain, text);
		writer_close(text);
	} else {
		free_group(group);
	}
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
	bool only_handled, first = true;
	u64 hidden = 0;
	size_t i;

	if (!errors->nr_groups)
		return 0;
	qsort(errors->groups, errors->nr_groups, sizeof(*errors->groups), by_weight);
	only_handled = errors->groups[0]->outcome == OUTCOME_HANDLED;
	for (i = 0; i < errors->nr_groups; i++) {
		const struct group *group = errors->groups[i];

		if (group->outcome == OUTCOME_HANDLED && !errors->options->all &&
		    (!only_handled || group->guessed)) {
			hidden += group->count;
			continue;
		}
		if (errors->options->json) {
			json_object(&json, NULL);
			json_u64(&json, "count", group->count);
			json_splice(&json, group->text.data, group->text.size);
			json_end_line(&json);
		} else {
			writer_printf(out, "%s%llu x ", first ? "" : "\n", group->count);
			put_bytes(out, group->text.data, group->text.size);
		}
		first = false;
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

static int print_warnings(const struct errors *errors, u64 hidden)
{
	const struct blame *blame = &errors->blame;
	const struct status_type *unnamed = blame->conventions->unnamed;

	if (blame->calls.gaps.count)
		complain("the recording lost events: counts may be low, and origins may lie deeper");
	if (blame->calls.losses.forgotten)
		complain(FORGOTTEN_TEXT, blame->calls.losses.forgotten);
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
	if (hidden)
		complain("handled errors, which --all shows: %llu", hidden);
	if (!errors->nr_groups)
		complain("no traced call returned an error");
	return 0;
}

int view_errors(struct source *source, struct errors_options *options, struct writer *out)
{
	struct errors errors = {
		.blame = { .source = source, .conventions = &options->conventions, .found = found },
		.options = options,
	};
	int status;

	blame_run(&errors.blame);
	status = print_warnings(&errors, print_groups(&errors, out));
	tdestroy(errors.by_key, free_group);
	free(errors.groups);
	map_clear(&errors.blame.dismissed, free);
	return status;
}
