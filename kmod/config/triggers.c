// SPDX-License-Identifier: GPL-2.0
#include <linux/slab.h>

#include "hooks/watch.h"
#include "resolve.h"
#include "ring/clock.h"
#include "symbols/variables.h"
#include "triggers.h"

static const char *const kinds[] = {
	[KFT_ON_CALL] = "call:", [KFT_ON_SLOW] = "slow:", [KFT_ON_STUCK] = "stuck:",
	[KFT_ON_ERROR] = "error:", [KFT_ON_WARN] = "warn", [KFT_ON_OOPS] = "oops",
	[KFT_ON_PANIC] = "panic", [KFT_ON_WATCH] = "watch:", [KFT_ON_MARKER] = "marker:",
};

static void trigger_put(struct kft_trigger *trigger)
{
	if (!refcount_dec_and_test(&trigger->users))
		return;
	kfree(trigger->condition.tests);
	kfree(trigger->condition.operands);
	kfree(trigger);
}

void kft_triggers_free(struct kft_triggers *set)
{
	while (!IS_ERR_OR_NULL(set) && set->count)
		trigger_put(set->all[--set->count]);
	if (!IS_ERR(set))
		kfree(set);
}

/* Reads a pattern that ends at a blank or at one of @ends. */
static int parse_pattern(struct kft_parser *parser, struct kft_pattern *pattern, const char *ends)
{
	char *end = (char *)parser->at + strcspn(parser->at, ends), saved = *end;
	const char *start = parser->at;
	int found;

	*end = '\0';
	found = kft_pattern_next(&parser->at, pattern, parser->error);
	*end = saved;
	if (found < 0)
		return found;
	if (!found || parser->at != end || pattern->remove || pattern->spec)
		return kft_reject(parser->error, start, "expected one name or glob");
	return 0;
}

static int parse_duration(struct kft_parser *parser, struct kft_trigger *trigger)
{
	static const struct { const char *name; u32 ns; } units[] = {
		{ "ns", 1 }, { "us", NSEC_PER_USEC }, { "ms", NSEC_PER_MSEC }, { "s", NSEC_PER_SEC }
	};
	const char *start = parser->at;
	u64 whole, fraction = 0, scale = 1;
	unsigned int i;

	if (!kft_parser_take(parser, ">"))
		goto invalid;
	kft_parser_skip_blanks(parser);
	if (!kft_number_parse(&parser->at, &whole) || whole > U32_MAX)
		goto invalid;
	if (*parser->at == '.')
		for (parser->at++; isdigit(*parser->at) && scale < NSEC_PER_SEC; scale *= 10)
			fraction = fraction * 10 + *parser->at++ - '0';
	for (i = 0; i < ARRAY_SIZE(units); i++) {
		u64 ns = whole * units[i].ns + fraction * units[i].ns / scale;

		if (!kft_parser_take(parser, units[i].name))
			continue;
		if (trigger->kind == KFT_ON_STUCK && ns < NSEC_PER_MSEC)
			return kft_reject(parser->error, start,
					  "a timer looks for stuck calls, so give 1ms or more, or use slow:");
		trigger->slow_ticks = ns / NSEC_PER_MSEC * kft_clock.per_ms +
				      ns % NSEC_PER_MSEC * kft_clock.per_ms / NSEC_PER_MSEC;
		return 0;
	}
invalid:
	return kft_reject(parser->error, start,
			  "expected '>' and a time in ns, us, ms or s, as in %svfs_read>2ms",
			  kinds[trigger->kind]);
}

static int parse_function(struct kft_parser *parser, struct kft_trigger *trigger)
{
	bool has_time = trigger->kind == KFT_ON_SLOW || trigger->kind == KFT_ON_STUCK;

	return parse_pattern(parser, &trigger->pattern, " \t>") ?:
	       kft_pattern_check(&trigger->pattern, parser->error) ?:
	       has_time ? parse_duration(parser, trigger) : 0;
}

/* Parses SYMBOL[:mod:MODULE][+OFFSET][/LENGTH] or ADDRESS/LENGTH. */
static int parse_watch(struct kft_parser *parser, struct kft_trigger *trigger)
{
	const char *start = parser->at;
	u64 address, offset = 0, length = 0;
	unsigned long size = 0;

	if (kft_watch_check(parser->error))
		return -EINVAL;
	if (kft_number_parse(&parser->at, &address))
		trigger->address = address;
	else if (parse_pattern(parser, &trigger->pattern, " \t+/") ||
		 kft_watch_find(trigger, &size, parser->error))
		return -EINVAL;
	if ((kft_parser_take(parser, "+") && !kft_number_parse(&parser->at, &offset)) ||
	    (kft_parser_take(parser, "/") && !kft_number_parse(&parser->at, &length)))
		return kft_reject(parser->error, parser->at, "expected a number");

	trigger->address += offset;
	length = length ?: offset ? 0 : size;
	if (length > 8 || !is_power_of_2(length))
		return kft_reject(parser->error, start,
				  "a watch covers 1, 2, 4 or 8 bytes: say which with [+OFFSET]/LENGTH");
	if (trigger->address % length || kft_is_user_address(trigger->address))
		return kft_reject(parser->error, start,
				  "expected a kernel address that is a multiple of %llu", length);
	trigger->length = length;
	return 0;
}

static int parse_glob(struct kft_parser *parser, char *glob)
{
	const char *start = parser->at;
	struct kft_span span = { 0, strcspn(start, " \t") };

	if (*start == '"') {
		parser->at = ++start;
		if (kft_parse_quoted(parser, KFT_NAME_MAX - 1, &span))
			return -EINVAL;
	} else {
		parser->at += span.size;
	}
	if (!span.size || span.size >= KFT_NAME_MAX)
		return kft_reject(parser->error, start, "expected a glob of 1 to %d characters",
				  KFT_NAME_MAX - 1);
	memcpy(glob, start, span.size);
	return 0;
}

static int parse_if(struct kft_parser *parser, struct kft_trigger *trigger)
{
	const char *start = parser->at;

	if (trigger->kind == KFT_ON_STUCK)
		return kft_reject(parser->error, start,
				  "stuck sees only recorded calls: put the condition in filter, or give it to --if");
	if (!kft_trigger_has_function(trigger))
		return kft_reject(parser->error, start,
				  "only call, slow and error take a condition");
	trigger->condition.tests = kcalloc(KFT_TESTS_MAX, sizeof(struct kft_test), GFP_KERNEL);
	trigger->condition.operands = kcalloc(KFT_OPERANDS_MAX, sizeof(struct kft_fetch),
					      GFP_KERNEL);
	if (!trigger->condition.tests || !trigger->condition.operands)
		return -ENOMEM;
	parser->at_return = trigger->kind != KFT_ON_CALL;
	if (kft_parse_condition(parser))
		return -EINVAL;
	if (trigger->condition.nr_saved)
		return kft_reject(parser->error, start,
				  "this is decided at return, when the arguments are gone: put their condition in filter");
	return 0;
}

static int parse_options(struct kft_parser *parser, struct kft_trigger *trigger)
{
	while (kft_parser_take(parser, ",") || *parser->at) {
		const char *start = skip_spaces(parser->at);
		bool valid = true;

		if (kft_parser_take(parser, "if"))
			return parse_if(parser, trigger);
		if (kft_parser_take(parser, "hit="))
			valid = kft_number_parse(&parser->at, &trigger->hit) && trigger->hit;
		else if (kft_parser_take(parser, "after="))
			valid = kft_number_parse(&parser->at, &trigger->after) &&
			       trigger->after <= LONG_MAX;
		else if (kft_parser_take(parser, "stop"))
			trigger->stop = true;
		else if (kft_parser_take(parser, "exact"))
			trigger->exact = true;
		else if (kft_parser_take(parser, "build="))
			valid = !kft_parse_build(parser);
		else if (kft_parser_take(parser, "nth="))
			valid = !kft_parse_nth(parser);
		else
			valid = false;
		if (!valid || isalnum(*parser->at))
			return kft_reject(parser->error, start,
					  "expected hit=N (from 1), after=N, stop, exact, build=HEX, nth=N or if CONDITION");
	}
	return 0;
}

static int parse(struct kft_trigger *trigger, struct kft_parse_error *error)
{
	static const struct kft_registers registers = KFT_REGISTERS;
	struct kft_parser parser = { &trigger->condition, &registers, error, trigger->text };
	int err = 0;

	trigger->condition.text = trigger->text;
	trigger->condition.bind_variable = kft_variables_bind;
	trigger->hit = 1;
	while (trigger->kind < ARRAY_SIZE(kinds) && !kft_parser_take(&parser, kinds[trigger->kind]))
		trigger->kind++;

	if (trigger->kind == ARRAY_SIZE(kinds) || (parser.at[-1] != ':' && isalnum(*parser.at)))
		err = kft_reject(error, NULL,
				 "expected call:FUNC, slow:FUNC>TIME, stuck:FUNC>TIME, error:FUNC, warn, oops, panic, watch:WHAT or marker:GLOB");
	else if (kft_trigger_has_function(trigger))
		err = parse_function(&parser, trigger);
	else if (trigger->kind == KFT_ON_WATCH)
		err = parse_watch(&parser, trigger);
	else if (trigger->kind == KFT_ON_MARKER)
		err = parse_glob(&parser, trigger->pattern.name);
	err = err ?: parse_options(&parser, trigger);
	if (!err && trigger->stop && trigger->after)
		return kft_reject(error, NULL,
				  "a stopped task makes no more events: drop stop or after=");
	return err;
}

static int add(struct kft_triggers *set, struct kft_trigger *trigger, struct kft_parse_error *error)
{
	if (set->count == KFT_TRIGGERS_MAX)
		return kft_reject(error, NULL, "more than %d triggers", KFT_TRIGGERS_MAX);
	refcount_inc(&trigger->users);
	set->all[set->count++] = trigger;
	return 0;
}

static int index_of(const struct kft_triggers *set, const char *text)
{
	unsigned int i;

	for (i = 0; set && i < set->count; i++)
		if (!strcmp(set->all[i]->text, text))
			return i;
	return -1;
}

/* Whether @trigger is a watch that was disarmed because its module has gone. */
static bool is_stale_watch(const struct kft_trigger *trigger)
{
	return trigger->kind == KFT_ON_WATCH && !trigger->length;
}

int kft_triggers_parse(struct kft_triggers *edits, const char *line, struct kft_parse_error *error)
{
	const struct kft_triggers *armed = kft_config.triggers;
	struct kft_trigger *trigger;
	bool remove;
	int err, known;

	line = skip_spaces(line);
	if (!*line || *line == '#')
		return 0;
	remove = *line == '!';
	line = skip_spaces(line + remove);
	if (strlen(line) > KFT_TRIGGER_TEXT_MAX)
		return kft_reject(error, line + KFT_TRIGGER_TEXT_MAX, "too long: at most %d bytes",
				  KFT_TRIGGER_TEXT_MAX);
	trigger = kzalloc(struct_size(trigger, text, strlen(line) + 1), GFP_KERNEL);
	if (!trigger)
		return -ENOMEM;
	refcount_set(&trigger->users, 1);
	trigger->remove = remove;
	memcpy(trigger->text, line, strlen(line));
	strim(trigger->text);

	/*
	 * An armed trigger with the same text is reused and not parsed again. It keeps its
	 * count of hits and its debug register, and its module need not be loaded.
	 */
	known = index_of(armed, trigger->text);
	if (!remove && known >= 0 && is_stale_watch(armed->all[known]))
		known = -1;
	if (remove)
		err = known < 0 ? kft_reject(error, NULL, "no trigger is written so") : 0;
	else
		err = known < 0 ? parse(trigger, error) : 0;
	if (err && error->at)
		error->at = line + (error->at - trigger->text);
	err = err ?: add(edits, known < 0 || remove ? trigger : armed->all[known], error);
	trigger_put(trigger);
	return err;
}

struct kft_triggers *kft_triggers_edit(const struct kft_triggers *old,
				       const struct kft_triggers *edits, bool replace,
				       struct kft_parse_error *error)
{
	struct kft_triggers *set = kzalloc(sizeof(*set), GFP_KERNEL);
	unsigned int i;
	int err = 0;

	if (!set)
		return ERR_PTR(-ENOMEM);
	for (i = 0; old && !replace && i < old->count; i++)
		add(set, old->all[i], error);
	for (i = 0; !err && i < edits->count; i++) {
		int at = index_of(set, edits->all[i]->text);

		if (at >= 0 && (edits->all[i]->remove || is_stale_watch(set->all[at]))) {
			trigger_put(set->all[at]);
			memmove(set->all + at, set->all + at + 1,
				(--set->count - at) * sizeof(void *));
			at = -1;
		}
		if (at < 0 && !edits->all[i]->remove)
			err = add(set, edits->all[i], error);
	}
	if (!err)
		return set;
	kft_triggers_free(set);
	return ERR_PTR(err);
}
