// SPDX-License-Identifier: GPL-2.0
#include "base/array.h"
#include "base/message.h"
#include "views/error_chain.h"
#include "views/values.h"

#define INDENT_MAX	40

static const struct {
	const char *word, *remark;
} outcomes[] = {
	[OUTCOME_FAILED] = { "failed", "" },
	[OUTCOME_UNREPORTED] = { "unreported", ", not returned by the top-level call" },
	[OUTCOME_UNKNOWN] = { "unknown", ", returned to a caller that was not recorded" },
	[OUTCOME_HANDLED] = { "handled", ", handled" },
};

static const char *function_of(struct source *source, const struct step *step,
			       char address[NUMBER_MAX])
{
	const struct symbol *symbol;

	if (step->handoff)
		return kft_via_name(step->handoff->via);
	if (!step->entry)
		return GAP_MARK;
	symbol = step->untraced ? source_caller(source, step->entry) :
				  source_func(source, step->entry);
	if (symbol)
		return symbol->name;
	snprintf(address, NUMBER_MAX, "0x%llx",
		 step->untraced ? step->entry->caller : step->entry->func);
	return address;
}

static const char *error_of(const struct step *step)
{
	return step->result && step->result->kind == RESULT_ERROR ? step->result->name : NULL;
}

static bool has_exit(const struct step *step)
{
	return step->result && step->result->kind != RESULT_UNRECORDED;
}

/* Prints " = RESULT". An error's name comes first, unless the value already shows it. */
static void put_step_result(struct writer *out, struct source *source, const struct step *step)
{
	const char *error = error_of(step);
	char value[VALUES_MAX + 1];
	struct writer text = writer_on(value, VALUES_MAX);

	if (has_exit(step))
		put_result(&text, "", source, step->exit);
	else if (step->result)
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
	if (error && step->result->guessed)
		put_string(out, " (guessed)");
}

/* The name of the callback, or NULL for a link and if it is not known. */
static const char *callback_of(struct source *source, const struct route *handoff)
{
	const struct symbol *symbol = symbols_find(source->symbols, handoff->func,
						   handoff->func_ns);

	return symbol && !*handoff->link ? symbol->name : NULL;
}

static void put_handoff(struct writer *out, struct source *source, const struct step *step)
{
	const struct route *handoff = step->handoff;
	const char *callback = callback_of(source, handoff);

	writer_printf(out, "=> %s%s", kft_via_name(handoff->via), *handoff->link ? " " : "");
	put_escaped(out, handoff->link, strlen(handoff->link), 0);
	if (callback)
		writer_printf(out, " %s", callback);
	if (handoff->repeats)
		put_string(out, " (after earlier rounds)");
	else if (step->rounds)
		writer_printf(out, " (after %u earlier round%s)", step->rounds, plural(step->rounds));
	else if (!handoff->up)
		put_string(out, " (its queueing was not recorded)");
}

static void print_step(struct source *source, const struct step *step, size_t depth,
		       struct writer *out)
{
	char address[NUMBER_MAX];

	put_spaces(out, 2 + 2 * MIN(depth, INDENT_MAX));
	if (step->handoff) {
		put_handoff(out, source, step);
		return;
	}
	put_string(out, function_of(source, step, address));
	if (step->entry && (step->untraced || !put_args(out, source, step->entry)))
		put_string(out, "()");
	put_step_result(out, source, step);
}

void chain_print(struct source *source, const struct chain *chain, struct writer *out)
{
	char address[NUMBER_MAX];

	writer_printf(out, "%s from %s%s\n", chain->error,
		      function_of(source, &chain->steps[chain->count - 1], address),
		      outcomes[chain->outcome].remark);
	for (size_t i = 0; i < chain->count; i++) {
		print_step(source, &chain->steps[i], i, out);
		put_char(out, '\n');
	}
	if (chain->converter.entry) {
		print_step(source, &chain->converter, chain->count, out);
		put_string(out, chain->only_given ? " (is given it)\n" : " (only converts it)\n");
	}
}

/* Lists the @count hand-offs that come just before @step. */
static void json_handoffs(struct source *source, struct json *json, const struct step *step,
			  size_t count)
{
	json_array(json, "handoffs");
	for (; count; count--) {
		const struct route *handoff = (step - count)->handoff;
		const char *callback = callback_of(source, handoff);

		json_object(json, NULL);
		json_string(json, "via", kft_via_name(handoff->via));
		if (*handoff->link)
			json_string(json, "link", handoff->link);
		if (callback)
			json_string(json, "func", callback);
		json_flag(json, "repeated", handoff->repeats || (step - count)->rounds);
		json_end_object(json);
	}
	json_end_array(json);
}

static void json_step(struct source *source, struct json *json, const char *key,
		      const struct step *step, size_t handoffs)
{
	char address[NUMBER_MAX];

	json_object(json, key);
	json_string(json, "func", function_of(source, step, address));
	if (handoffs)
		json_handoffs(source, json, step, handoffs);
	if (step->entry && !step->untraced)
		json_args(json, source, step->entry);
	if (has_exit(step))
		json_result(json, source, step->exit);
	if (error_of(step))
		json_string(json, "error", error_of(step));
	json_flag(json, "guessed", error_of(step) && step->result->guessed);
	json_end_object(json);
}

void chain_print_json(struct source *source, const struct chain *chain, struct writer *out)
{
	struct json json = json_fragment(out);
	char address[NUMBER_MAX];

	json_string(&json, "origin", function_of(source, &chain->steps[chain->count - 1], address));
	json_string(&json, "error", chain->error);
	json_string(&json, "outcome", outcomes[chain->outcome].word);
	json_flag(&json, "guessed", chain->guessed);
	json_flag(&json, "routine", chain->routine);
	json_array(&json, "chain");
	for (size_t i = 0, handoffs = 0; i < chain->count; i++) {
		if (!chain->steps[i].handoff)
			json_step(source, &json, NULL, &chain->steps[i], handoffs);
		handoffs = chain->steps[i].handoff ? handoffs + 1 : 0;
	}
	json_end_array(&json);
	if (chain->converter.entry)
		json_step(source, &json, chain->only_given ? "given_to" : "converter",
			  &chain->converter, 0);
}

/* With @ended, the step has the result of its call, if that is known. */
static struct step step_of(const struct route *route, bool ended)
{
	if (route->kind != ROUTE_CALL)
		return (struct step){ .handoff = route->kind == ROUTE_HANDOFF ? route : NULL };
	if (!ended || route->result.kind == RESULT_UNRECORDED)
		return (struct step){ .entry = &route->entry.event };
	return (struct step){
		.entry = &route->entry.event, .exit = &route->exit.event, .result = &route->result,
	};
}

static void list_steps(struct chain *chain, const struct finding *finding)
{
	const struct error_link *link;
	const struct route *route;
	size_t above = 0, i;

	for (route = finding->route; route; route = route->up)
		above++;
	chain->count = above;
	for (link = finding->chain; link; link = link->cause)
		chain->count++;
	chain->steps = xcalloc(chain->count + 1, sizeof(*chain->steps));
	for (link = finding->chain, i = above; link; link = link->cause, i++)
		chain->steps[i] = (struct step){
			.entry = &link->entry.event, .exit = &link->exit.event,
			.result = &link->result,
		};
	for (route = finding->route; route; route = route->up)
		chain->steps[--above] = step_of(route, finding_run(finding));
}

/* Whether two steps, neither of them the first, are hand-offs that one function made one way. */
static bool is_same_handoff(const struct step *a, const struct step *b)
{
	return a->handoff && b->handoff && a->handoff->via == b->handoff->via &&
	       !strcmp(a->handoff->link, b->handoff->link) && !b->handoff->repeats &&
	       a[-1].entry && b[-1].entry && a[-1].entry->func == b[-1].entry->func;
}

/* A request that is retried comes back to the same hand-off. This keeps only its last round. */
static void drop_rounds(struct chain *chain)
{
	struct step *steps = chain->steps;

	for (size_t first = 1; first < chain->count; first++) {
		size_t kept = first, last = first;
		unsigned int rounds = 0;

		for (size_t i = first + 1; steps[first].handoff && i < chain->count; i++) {
			if (!is_same_handoff(&steps[first], &steps[i]))
				continue;
			rounds += last != first;
			kept = last;
			last = i;
		}
		if (!rounds)
			continue;
		memmove(&steps[first], &steps[kept], (chain->count - kept) * sizeof(*steps));
		chain->count -= kept - first;
		steps[first].rounds = rounds;
	}
}

/*
 * A converter is never an origin. Its caller is, even if that was not recorded. So is the caller of
 * a call that was given the error, but a completion that a run begins with is an origin itself.
 */
static void find_origin(struct chain *chain, const struct finding *finding)
{
	const struct step last = chain->steps[chain->count - 1];
	bool has_caller = chain->count > 1 && chain->steps[chain->count - 2].entry;
	const struct error_link *link = finding_last_link(finding);

	chain->error = link ? error_of(&last) : finding->status.name;
	chain->only_given = !link;
	if (link ? !link->is_converter : !has_caller)
		return;
	chain->converter = last;
	chain->count--;
	if (!has_caller)
		chain->steps[chain->count++] = (struct step){ last.entry, .untraced = true };
}

static void weigh_chain(struct chain *chain, const struct finding *finding)
{
	chain->guessed = finding->chain;
	chain->routine = finding->chain || finding->status.routine;
	for (const struct error_link *link = finding->chain; link; link = link->cause) {
		if (link->result.kind != RESULT_ERROR)
			continue;
		chain->guessed &= link->result.guessed;
		/* A medium error becomes -ENODATA, which is routine elsewhere. */
		chain->routine &= link->result.routine &&
				  !(link->is_converter && link->result.is_errno);
	}
}

static void add_to_key(struct source *source, struct bytes *key, const struct step *step)
{
	char address[NUMBER_MAX];

	bytes_printf(key, "\n%s %s", function_of(source, step, address),
		     step->handoff ? step->handoff->link : error_of(step) ?: "");
	if (step->handoff)
		bytes_printf(key, " %d %u %s", step->handoff->repeats, step->rounds,
			     callback_of(source, step->handoff) ?: "");
}

void chain_key(struct source *source, const struct chain *chain, struct bytes *key)
{
	bytes_printf(key, "%d %s", chain->outcome, chain->error);
	for (size_t i = 0; i < chain->count; i++)
		add_to_key(source, key, &chain->steps[i]);
	if (chain->converter.entry)
		add_to_key(source, key, &chain->converter);
}

struct chain chain_of(const struct finding *finding)
{
	struct chain chain = { .outcome = finding->outcome };

	list_steps(&chain, finding);
	drop_rounds(&chain);
	find_origin(&chain, finding);
	weigh_chain(&chain, finding);
	return chain;
}
