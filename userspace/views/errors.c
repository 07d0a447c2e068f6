// SPDX-License-Identifier: GPL-2.0
#include <search.h>

#include "base/array.h"
#include "base/message.h"
#include "calls/blame.h"
#include "views/errors.h"
#include "views/values.h"

#define INDENT_MAX	40

/* The chains that have the same functions, errors and outcome. */
struct group {
	struct bytes key;	/* the outcome, and each function with its error */
	struct bytes text;	/* its first chain as printed, without the count */
	enum outcome outcome;
	bool guessed;		/* the function in which the error began has no type */
	size_t order;
	u64 count;
};

/* One line of a chain. */
struct step {
	const struct kft_event *entry;	/* NULL in a gap mark */
	const struct error_link *link;	/* NULL in a caller that was still running */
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
	symbol = source_func(errors->blame.source, step->entry);
	if (symbol)
		return symbol->name;
	snprintf(address, NUMBER_MAX, "0x%llx", step->entry->func);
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
	*text.at = '\0';
	if (error && !strstr(value, error))
		writer_printf(out, *value ? " = %s /* %s */" : " = %s", error, value);
	else if (*value)
		writer_printf(out, " = %s", value);
	if (error && step->link->result.guessed)
		put_string(out, " (guessed)");
}

static void print_text(struct errors *errors, enum outcome outcome, const struct step *steps,
		       size_t count, struct writer *out)
{
	const struct step *origin = &steps[count - 1];
	struct source *source = errors->blame.source;
	char address[NUMBER_MAX];

	writer_printf(out, "%s from %s%s\n", error_of(origin), function_of(errors, origin, address),
		      outcomes[outcome].remark);
	for (size_t i = 0; i < count; i++) {
		put_spaces(out, 2 + 2 * MIN(i, INDENT_MAX));
		put_string(out, function_of(errors, &steps[i], address));
		if (steps[i].entry && !put_args(out, source, steps[i].entry))
			put_string(out, "()");
		put_step_result(out, source, &steps[i]);
		put_char(out, '\n');
	}
}

static void print_json(struct errors *errors, enum outcome outcome, const struct step *steps,
		       size_t count, struct writer *out)
{
	const struct step *origin = &steps[count - 1];
	struct source *source = errors->blame.source;
	struct json json = json_fragment(out);
	char address[NUMBER_MAX];

	json_string(&json, "origin", function_of(errors, origin, address));
	json_string(&json, "error", error_of(origin));
	json_string(&json, "outcome", outcomes[outcome].word);
	json_array(&json, "chain");
	for (const struct step *step = steps; step <= origin; step++) {
		json_object(&json, NULL);
		json_string(&json, "func", function_of(errors, step, address));
		if (step->entry)
			json_args(&json, source, step->entry);
		if (has_exit(step))
			json_result(&json, source, &step->link->exit.event);
		if (error_of(step))
			json_string(&json, "error", error_of(step));
		json_flag(&json, "guessed", error_of(step) && step->link->result.guessed);
		json_end_object(&json);
	}
	json_end_array(&json);
}

static struct step *list_steps(const struct call *caller, const struct error_link *chain,
			       size_t *count)
{
	const struct call *call;
	struct step *steps;
	size_t above = 0;

	for (call = caller; call; call = call->parent)
		above++;
	*count = above;
	for (const struct error_link *link = chain; link; link = link->cause)
		++*count;
	steps = xcalloc(*count, sizeof(*steps));
	for (size_t i = above; chain; chain = chain->cause)
		steps[i++] = (struct step){ &chain->entry.event, chain };
	for (call = caller; call; call = call->parent)
		steps[--above].entry = call->is_gap_mark ? NULL : &call->entry.event;
	return steps;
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

static void found(struct blame *blame, enum outcome outcome, const struct call *caller,
		  const struct error_link *chain)
{
	struct group *group = xcalloc(1, sizeof(*group)), *known;
	struct errors *errors = (struct errors *)blame;
	char address[NUMBER_MAX];
	size_t count, i;
	struct step *steps __free(free) = list_steps(caller, chain, &count);

	bytes_printf(&group->key, "%d", outcome);
	for (i = 0; i < count; i++)
		bytes_printf(&group->key, "\n%s %s", function_of(errors, &steps[i], address),
			     error_of(&steps[i]) ?: "");
	known = xtsearch(group, &errors->by_key, by_key);
	if (!known->count++) {
		struct writer *text = writer_open_bytes(&group->text);

		group->outcome = outcome;
		group->guessed = steps[count - 1].link->result.guessed;
		group->order = errors->nr_groups;
		array_add(errors->groups, errors->nr_groups, group);
		if (errors->options->json)
			print_json(errors, outcome, steps, count, text);
		else
			print_text(errors, outcome, steps, count, text);
		writer_close(text);
	} else {
		free_group(group);
	}
}

static int by_weight(const void *a, const void *b)
{
	const struct group *one = *(struct group *const *)a, *other = *(struct group *const *)b;

	return ascending(one->outcome, other->outcome) ?: descending(one->count, other->count) ?:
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

static int print_warnings(const struct errors *errors, u64 hidden)
{
	const struct blame *blame = &errors->blame;
	const struct convention *unnamed = blame->conventions->unnamed;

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
		complain("for the names of %s codes, give --codes the driver's %s", unnamed->glob,
			 basename(unnamed->header));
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
	return status;
}
