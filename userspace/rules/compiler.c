// SPDX-License-Identifier: GPL-2.0
/* Compiles a rule for each selected function, and reports the argument specs that do not fit. */
#include "base/bytes.h"
#include "base/memory.h"
#include "base/message.h"
#include "control/system.h"
#include "rules/compiler.h"
#include "rules/func_selection.h"
#include "rules/triggers.h"

/* For how many of the functions that it matches one argument spec has compiled. */
struct outcome {
	size_t matched, granted;
	const char *refused;		/* the first function that it does not fit */
	struct kft_parse_error error;
};

struct compiler {
	const struct wishes *wishes;
	struct typedb *typedb;
	struct choices choices;
	struct outcome *outcomes;
	struct bytes rules;
	size_t nr_cramped, nr_ambiguous;
	char *cramped;			/* the first value that did not fit in its record */
	const char *ambiguous;
	bool returns;
};

static void grant_wishes(struct compiler *compiler, const struct traceable *function,
			 struct rule *rule)
{
	struct kft_parse_error error;
	size_t i;

	for (i = 0; i < compiler->wishes->count; i++) {
		const struct wish *wish = &compiler->wishes->list[i];
		struct outcome *outcome = &compiler->outcomes[i];

		if (!traceable_matches(function, &wish->pattern))
			continue;
		outcome->matched++;
		if (!rule_add(rule, wish->kind, wish->text, &error)) {
			outcome->granted++;
			continue;
		}
		if (!outcome->refused) {
			outcome->refused = function->name;
			outcome->error = error;
		}
		/* If the condition does not compile for this function, record none of its calls. */
		if (wish->kind == WISH_IF)
			rule_add(rule, WISH_IF, "0", &error);
	}
}

static char *compile_function(struct compiler *compiler, const struct traceable *function,
			      size_t nth, size_t count)
{
	struct unit *unit = typedb_unit(compiler->typedb, image_of(function), NULL);
	bool known = unit && !(unit_confuses_clones(unit) &&
			       choices_have_clone(&compiler->choices, function));
	const struct prototype *prototype =
		known ? unit_prototype(unit, function->name, (u32)nth, (u32)count) : NULL;
	struct signature *signature =
		prototype ? signature_new(prototype, HOST_ARCHITECTURE) : NULL;
	struct rule rule = { .scope = { unit, signature ? prototype : NULL, signature, false } };
	const char *left_out;
	char *text;

	rule.build_id = unit_build_id(unit);
	grant_wishes(compiler, function, &rule);
	left_out = rule_add_signature(&rule, compiler->returns);
	if (left_out && !compiler->nr_cramped++)
		compiler->cramped = xasprintf("'%s' of %s", left_out, function->name);
	text = rule_text(&rule);
	rule_free(&rule);
	signature_free(signature);
	return text;
}

static const struct wish *first_wish(const struct compiler *compiler,
				     const struct traceable *function)
{
	size_t i;

	for (i = 0; i < compiler->wishes->count; i++) {
		if (traceable_matches(function, &compiler->wishes->list[i].pattern))
			return &compiler->wishes->list[i];
	}
	return NULL;
}

/* Compiles one rule for the @count functions of one name and module, since it applies to all. */
static int compile_name(struct compiler *compiler, const struct choice *choice, size_t count)
{
	const struct traceable *function = &choice->function;
	const struct wish *wish = first_wish(compiler, function);
	bool alike = true;
	char *text;
	size_t nth;

	if (choice->braces)
		return !wish ? 0 : complain("%s of %s: a pattern gives it settings in braces too"
					    MORE "use only one of the two", wish_option(wish->kind),
					    function->name);
	text = compile_function(compiler, function, 0, count);
	for (nth = 1; nth < count && alike; nth++) {
		char *other = compile_function(compiler, function, nth, count);

		alike = !strcmp(text ?: "", other ?: "");
		free(other);
	}
	if (text && alike)
		bytes_printf(&compiler->rules, "%s:mod:%s { %s }\n", function->name,
			     image_of(function), text);
	free(text);
	if (!alike && wish)
		return complain("%s of %s: %zu functions in %s have that name, and their types differ"
				MORE "trace a caller instead, or write settings in braces by hand",
				wish_option(wish->kind), function->name, count, image_of(function));
	if (!alike && !compiler->nr_ambiguous++)
		compiler->ambiguous = function->name;
	return 0;
}

static int compile_choices(struct compiler *compiler)
{
	const struct choices *choices = &compiler->choices;
	size_t first, count;

	for (first = 0; first < choices->count; first += count) {
		count = choices_namesakes(choices, first);
		if (compile_name(compiler, &choices->list[first], count))
			return -1;
	}
	return 0;
}

/* Reports on @spec, and adds its functions to the filter. It must compile for one at least. */
static int settle_wish(const struct wish *wish, const struct reach *reach,
		       const struct outcome *outcome, struct settings *wanted)
{
	const char *option = wish_option(wish->kind);

	if (!outcome->matched && (reach->loaded || reach->module))
		return complain("%s of %s: -n takes that function away", option, wish->function);
	if (!outcome->matched)
		return complain("%s: no function matches '%s'" MORE
				"try: kftrace why %s; a module that is not loaded needs --debuginfo FILE",
				option, wish->function, wish->pattern.name);
	if (!outcome->granted)
		return wish_refused(wish, outcome->refused, &outcome->error);
	if (outcome->refused)
		complain("%s '%s' does not fit %zu of %zu functions, which are %s" MORE "%s: %s",
			 option, wish->text, outcome->matched - outcome->granted, outcome->matched,
			 wish->kind == WISH_IF ? "not recorded" : "recorded without it",
			 outcome->refused, outcome->error.why);
	if (reach->loaded || *wish->pattern.module)
		settings_add_line(wanted, SETTING_FILTER, "%s", wish->function);
	else
		settings_add_line(wanted, SETTING_FILTER, "%s:mod:%s", wish->pattern.name,
				  reach->module);
	return 0;
}

/* Replaces each trigger with its compiled lines, and notes the functions that they name. */
static int compile_triggers(struct compiler *compiler, struct settings *wanted)
{
	char *specs = xstrdup(wanted->text[SETTING_TRIGGERS] ?: ""), *rest = specs;
	struct kft_pattern pattern;
	int err = 0;

	if (*specs)
		settings_set(wanted, SETTING_TRIGGERS, "");
	while (!err && rest && *rest) {
		char *lines = trigger_compile(compiler->typedb, strsep(&rest, "\n")), *more = lines;

		err = lines ? 0 : -1;
		while (more && *more) {
			const char *line = strsep(&more, "\n");

			settings_add_line(wanted, SETTING_TRIGGERS, "%s", line);
			if (trigger_pattern(line, &pattern))
				patterns_append(&compiler->choices.triggered, pattern);
		}
		free(lines);
	}
	free(specs);
	return err;
}

static int compile(struct compiler *compiler, const struct traceables *all, struct settings *wanted)
{
	size_t i;

	if (compile_triggers(compiler, wanted))
		return -1;
	choices_make(&compiler->choices, all, wanted);
	if (compile_choices(compiler) || typedb_refused(compiler->typedb))
		return -1;
	for (i = 0; i < compiler->wishes->count; i++) {
		if (settle_wish(&compiler->wishes->list[i], &compiler->choices.reaches[i],
				&compiler->outcomes[i], wanted))
			return -1;
	}
	if (compiler->rules.size)
		settings_add_line(wanted, SETTING_FILTER, "%.*s", (int)compiler->rules.size - 1,
				  (char *)compiler->rules.data);
	if (compiler->nr_cramped)
		complain("%s%s does not fit in a record and is left out; --arg and --out can name parts of it",
			 compiler->cramped, compiler->nr_cramped > 1 ? ", among others," : "");
	if (compiler->nr_ambiguous)
		complain("functions that share a name but not a prototype, such as %s, get only their registers recorded",
			 compiler->ambiguous);
	return 0;
}

int compiler_run(struct settings *wanted, const struct wishes *wishes, struct typedb *typedb)
{
	struct compiler compiler = { .wishes = wishes };
	struct traceables all;
	int err;

	if (!wanted->text[SETTING_FILTER])
		return 0;
	if (!system_tracefs() && !wishes->count) {
		complain("tracefs is not mounted, so only registers are recorded" MORE
			 "try: " MOUNT_TRACEFS);
		return 0;
	}
	if (traceables_read(&all))
		return -1;
	compiler.typedb = typedb ?: wishes_catalog(wishes);
	compiler.choices = (struct choices){ .wishes = wishes, .typedb = compiler.typedb };
	compiler.returns = *wanted->text[SETTING_GRAPH] == '1';
	compiler.outcomes = xcalloc(wishes->count, sizeof(*compiler.outcomes));
	err = compile(&compiler, &all, wanted);

	choices_free(&compiler.choices);
	free(compiler.outcomes);
	free(compiler.cramped);
	bytes_free(&compiler.rules);
	traceables_free(&all);
	if (!typedb)
		typedb_free(compiler.typedb);
	return err;
}
