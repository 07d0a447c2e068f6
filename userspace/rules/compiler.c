// SPDX-License-Identifier: GPL-2.0
/* Compiles a rule for each selected function, and reports the argument specs that do not fit. */
#include "base/bytes.h"
#include "base/memory.h"
#include "base/message.h"
#include "control/system.h"
#include "rules/aliases.h"
#include "rules/compiler.h"
#include "rules/func_selection.h"
#include "rules/link_rows.h"
#include "rules/triggers.h"

/* A rule that only drops unused registers is optional, and the module takes 100,000 in all. */
#define PLAIN_RULES_MAX	32768

/* For how many of the functions that it matches one argument spec has compiled. */
struct spec_result {
	size_t matched, compiled;
	const char *failed;		/* the first function that it does not fit */
	struct kft_parse_error error;
};

struct compiler {
	const struct arg_specs *specs;
	struct typedb *typedb;
	struct func_selection selection;
	struct spec_result *results;
	struct bytes rules;
	size_t nr_oversized, nr_plain;
	char *oversized;			/* the first value that did not fit in its record */
	bool returns, registers;		/* these will be recorded */
};

static void apply_specs(struct compiler *compiler, const struct traceable *function,
			bool has_namesakes, struct rule *rule)
{
	struct kft_parse_error error;
	size_t i;

	for (i = 0; i < compiler->specs->count; i++) {
		const struct arg_spec *spec = &compiler->specs->list[i];
		struct spec_result *result = &compiler->results[i];

		if (!traceable_matches(function, &spec->pattern))
			continue;
		result->matched++;
		rule->scope.shared = has_namesakes || !rule->scope.prototype ||
				     kft_is_glob(spec->pattern.name);
		if (!rule_add(rule, spec->kind, spec->text, &error)) {
			result->compiled++;
			continue;
		}
		if (!result->failed) {
			result->failed = function->name;
			result->error = error;
		}
		/* If the condition does not compile for this function, record none of its calls. */
		if (spec->kind == SPEC_IF)
			rule_add(rule, SPEC_IF, "0", &error);
	}
}

/* Clears *@plain if the rule needs more than the argument registers. */
static char *compile_function(struct compiler *compiler, const struct traceable *function,
			      size_t nth, size_t count, bool *plain)
{
	struct unit *types = typedb_unit(compiler->typedb, image_of(function), NULL);
	bool known = types && !(unit_confuses_clones(types) &&
				func_selection_cloned(&compiler->selection, function));
	const struct prototype *prototype =
		known ? unit_prototype(types, function->name, (u32)nth, (u32)count) : NULL;
	struct signature *signature =
		prototype ? signature_new(prototype, HOST_ARCHITECTURE) : NULL;
	struct rule rule = {
		.scope = scope_of(compiler->typedb, image_of(function),
				  signature ? prototype : NULL, signature),
	};
	const char *left_out;
	char *text;

	rule.build_id = types_build_id(types);
	rule.has_registers = compiler->registers;
	apply_specs(compiler, function, count > 1, &rule);
	left_out = rule_add_signature(&rule, compiler->returns);
	if (left_out && !compiler->nr_oversized++)
		compiler->oversized = xasprintf("'%s' of %s", left_out, function->name);
	*plain &= rule_is_plain(&rule);
	text = rule_text(&rule);
	rule_free(&rule);
	signature_free(signature);
	return text;
}

static const struct arg_spec *first_spec(const struct compiler *compiler,
					 const struct traceable *function)
{
	size_t i;

	for (i = 0; i < compiler->specs->count; i++) {
		if (traceable_matches(function, &compiler->specs->list[i].pattern))
			return &compiler->specs->list[i];
	}
	return NULL;
}

static void add_rules(struct compiler *compiler, const struct traceable *function,
		      char *const *texts, size_t count)
{
	for (size_t i = 0; i < count; i++) {
		if (!texts[i])
			continue;
		/* "exact" stays the first word, by which a compiled rule is recognised. */
		bytes_printf(&compiler->rules, "%s:mod:%s { exact", function->name,
			     image_of(function));
		if (count > 1)
			bytes_printf(&compiler->rules, " nth=%zu", i + 1);
		bytes_printf(&compiler->rules, "%s }\n", texts[i] + strlen("exact"));
	}
}

/* Compiles the @count functions of one name and module. If their rules differ, each has its own. */
static int compile_name(struct compiler *compiler, const struct selected_func *selected,
			size_t count)
{
	const struct traceable *function = &selected->function;
	const struct arg_spec *spec = first_spec(compiler, function);
	bool alike = true, plain = true;
	char **texts;

	if (selected->hand_written)
		return !spec ? 0 : complain("%s of %s: a pattern gives it settings in braces too"
					    MORE "use only one of the two", spec->option,
					    function->name);
	texts = xcalloc(count, sizeof(*texts));
	for (size_t nth = 0; nth < count; nth++) {
		texts[nth] = compile_function(compiler, function, nth, count, &plain);
		alike &= !strcmp(texts[0] ?: "", texts[nth] ?: "");
	}
	/* Without a rule all registers are recorded, which suits any plain function. */
	if (!plain || (texts[0] && alike && !selected->only_triggered &&
		       ++compiler->nr_plain <= PLAIN_RULES_MAX))
		add_rules(compiler, function, texts, alike ? 1 : count);
	array_free(texts, count, free);
	return 0;
}

static int compile_selection(struct compiler *compiler)
{
	const struct func_selection *selection = &compiler->selection;
	size_t first, count;

	for (first = 0; first < selection->count; first += count) {
		count = func_selection_same_name(selection, first);
		if (compile_name(compiler, &selection->list[first], count))
			return -1;
	}
	return 0;
}

/* Reports on @spec, and adds its functions to the filter. It must compile for one at least. */
static int finish_spec(const struct arg_spec *spec, const struct spec_match *match,
		       const struct spec_result *result, struct settings *wanted)
{
	const char *option = spec->option;

	if (!result->matched && (match->loaded || match->module))
		return complain("%s of %s: -n takes that function away", option, spec->function);
	if (!result->matched)
		return complain("%s: no function matches '%s'" MORE
				"try: kftrace why %s; a module that is not loaded needs --debuginfo FILE",
				option, spec->function, spec->pattern.name);
	if (!result->compiled)
		return arg_spec_failed(spec, result->failed, &result->error);
	if (result->failed)
		complain("%s '%s' does not fit %zu of %zu functions, which are %s" MORE "%s: %s",
			 option, spec->text, result->matched - result->compiled, result->matched,
			 spec->kind == SPEC_IF ? "not recorded" : "recorded without it",
			 result->failed, result->error.why);
	if (match->loaded || *spec->pattern.module)
		settings_add_line(wanted, SETTING_FILTER, "%s", spec->function);
	else
		settings_add_line(wanted, SETTING_FILTER, "%s:mod:%s", spec->pattern.name,
				  match->module);
	return 0;
}

/* Replaces each trigger with its compiled lines, and notes the functions that they name. */
static int compile_triggers(struct compiler *compiler, struct settings *wanted)
{
	char *triggers __free(free) = xstrdup(wanted->text[SETTING_TRIGGERS] ?: "");
	char *rest = triggers;
	struct kft_pattern pattern;
	int err = 0;

	if (*triggers)
		settings_set(wanted, SETTING_TRIGGERS, "");
	while (!err && rest && *rest) {
		char *lines __free(free) = trigger_compile(compiler->typedb, strsep(&rest, "\n"));
		char *more = lines;

		err = lines ? 0 : -1;
		while (more && *more) {
			const char *line = strsep(&more, "\n");

			settings_add_line(wanted, SETTING_TRIGGERS, "%s", line);
			if (trigger_pattern(line, &pattern))
				patterns_append(&compiler->selection.triggered, pattern);
		}
	}
	return err;
}

static int compile(struct compiler *compiler, struct settings *wanted)
{
	size_t i;

	if (link_rows_compile(wanted, compiler->specs, compiler->typedb) ||
	    compile_triggers(compiler, wanted) || func_selection_make(&compiler->selection, wanted))
		return -1;
	if (compile_selection(compiler) || typedb_refused(compiler->typedb))
		return -1;
	for (i = 0; i < compiler->specs->count; i++) {
		if (finish_spec(&compiler->specs->list[i], &compiler->selection.matches[i],
				&compiler->results[i], wanted))
			return -1;
	}
	if (compiler->rules.size)
		settings_add_line(wanted, SETTING_FILTER, "%.*s", (int)compiler->rules.size - 1,
				  (char *)compiler->rules.data);
	if (compiler->nr_oversized)
		complain("%s%s does not fit in a record and is left out; --arg and --out can name parts of it",
			 compiler->oversized, compiler->nr_oversized > 1 ? ", among others," : "");
	return 0;
}

int compiler_run(struct settings *wanted, const struct arg_specs *specs, struct typedb *typedb)
{
	struct compiler compiler = { .specs = specs };
	int err;

	/* The filter stays as it is, so there is no --link, and only a file's may need types. */
	if (!wanted->text[SETTING_FILTER])
		return link_rows_compile(wanted, specs, typedb);
	if (!traceables_can_be_asked() && !system_tracefs() && !specs->count) {
		complain("tracefs is not mounted, so only registers are recorded" MORE
			 "try: " MOUNT_TRACEFS);
		return 0;
	}
	compiler.typedb = typedb ?: arg_specs_typedb(specs);
	aliases_resolve(wanted, specs, compiler.typedb);
	compiler.selection = (struct func_selection){ .specs = specs, .typedb = compiler.typedb };
	compiler.returns = *wanted->text[SETTING_GRAPH] == '1';
	compiler.registers = *(wanted->text[SETTING_ARGS] ?: "") == '1';
	compiler.results = xcalloc(specs->count, sizeof(*compiler.results));
	err = compile(&compiler, wanted);

	func_selection_free(&compiler.selection);
	free(compiler.results);
	free(compiler.oversized);
	bytes_free(&compiler.rules);
	if (!typedb)
		typedb_free(compiler.typedb);
	return err;
}
