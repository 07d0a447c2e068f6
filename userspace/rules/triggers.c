// SPDX-License-Identifier: GPL-2.0
/* Parses a trigger, and compiles its condition for each function that it names. */
#include "base/bytes.h"
#include "base/memory.h"
#include "base/message.h"
#include "calls/conventions.h"
#include "expr/expression.h"
#include "rules/triggers.h"
#include "trace/value.h"

#define LINES_MAX	32	/* of the triggers file */
#define SEPARATORS	" \t,"

enum kind { ON_CALL, ON_SLOW, ON_ERROR };

static const char *const kinds[] = { "call:", "slow:", "error:" };

/* A parsed call, slow or error trigger. */
struct spec {
	enum kind kind;
	struct kft_pattern pattern;
	const char *options;		/* all between the pattern and "if" */
	int options_size;
	const char *condition;		/* or NULL */
	bool exact;
};

/* Finds @word among the options, which end with "if" or with the line. */
static const char *find_option(const char *at, const char *word)
{
	for (at += strspn(at, SEPARATORS); *at && *at != '\n'; at += strspn(at, SEPARATORS)) {
		bool is_if = !strncmp(at, "if", 2) && !isalnum((u8)at[2]);

		if (!strncmp(at, word, strlen(word)) && !isalnum((u8)at[strlen(word)]))
			return at;
		if (is_if)
			break;
		while (*at && !strchr(SEPARATORS "\n", *at)) {
			const char *quote = *at == '"' ? strchr(at + 1, '"') : NULL;

			at = (quote ?: at) + 1;
		}
	}
	return NULL;
}

static bool parse(const char *text, struct spec *spec)
{
	struct kft_parse_error error;
	const char *at, *word;
	char *pattern;
	bool sound;

	text += strspn(text, " \t");
	for (spec->kind = ON_CALL; strncmp(text, kinds[spec->kind], strlen(kinds[spec->kind]));
	     spec->kind++) {
		if (spec->kind == ON_ERROR)
			return false;
	}
	text += strlen(kinds[spec->kind]);
	spec->options = text + strcspn(text, " \t>\n");
	pattern = xasprintf("%.*s", (int)(spec->options - text), text);
	at = pattern;
	sound = kft_pattern_next(&at, &spec->pattern, &error) > 0 && !*at &&
		!spec->pattern.remove && !spec->pattern.settings;
	spec->pattern.start = NULL;
	spec->pattern.settings = NULL;
	free(pattern);

	word = find_option(spec->options, "if");
	spec->condition = word ? word + 2 + strspn(word + 2, " \t") : NULL;
	spec->options_size = (int)(word ? (size_t)(word - spec->options) : strlen(spec->options));
	while (spec->options_size && strchr(SEPARATORS, spec->options[spec->options_size - 1]))
		spec->options_size--;
	spec->exact = find_option(spec->options, "exact");
	return sound;
}

bool trigger_pattern(const char *text, struct kft_pattern *pattern)
{
	struct spec spec;

	if (!parse(text, &spec))
		return false;
	*pattern = spec.pattern;
	return true;
}

bool trigger_stops(const char *spec)
{
	return find_option(spec, "stop");
}

/* Whether @condition is in the module's syntax and not in C. A bare "$retval" counts as C. */
static bool is_module_syntax(const char *condition)
{
	bool quoted = false;
	const char *at;

	for (at = condition; *at; at++) {
		quoted ^= *at == '"';
		if (!quoted && (strchr("%@\\:", *at) || (*at == '(' && at > condition &&
							 isxdigit((u8)at[-1])) ||
				(*at == '$' && strncmp(at, "$retval", strlen("$retval")))))
			return true;
	}
	return false;
}

char *trigger_error_test(const struct type *result)
{
	const struct type *plain = type_plain(result);
	char *builtin = builtin_error_condition(result);
	u64 bits = plain->size * 8;

	if (builtin)
		return builtin;
	if (plain->kind == TYPE_POINTER)
		bits = 64;
	else if ((plain->kind != TYPE_INTEGER && plain->kind != TYPE_ENUM) || bits > 64 ||
		 (bits < 32 && !plain->is_signed))
		return NULL;
	return xasprintf("$retval:s%llu < 0 && $retval:s%llu >= -%d", bits, bits, ERRNO_MAX);
}

/* The lines that one trigger has compiled to, and the functions for which it failed. */
struct outcome {
	struct bytes lines;
	size_t nr_lines, nr_typed, nr_refused;
	const char *refused;		/* the first function that it does not fit */
	struct kft_parse_error error;
};

/* Returns the trigger's condition in the module's syntax, or NULL with @error set. */
static char *test_of(const struct spec *spec, const struct scope *scope,
		     struct kft_parse_error *error)
{
	char *test = NULL, *type;

	if (spec->condition) {
		condition_compile(scope, spec->condition, &test, error);
	} else if (!scope->prototype || !scope->prototype->result) {
		kft_reject(error, NULL, "the type of its result is unknown");
	} else {
		test = trigger_error_test(scope->prototype->result);
		type = type_declaration(scope->prototype->result, NULL);
		if (!test)
			kft_reject(error, NULL,
				   "it returns %.60s, which holds no error code; use call:, or say what a failure is with 'if'",
				   type);
		free(type);
	}
	return test;
}

static char *compile_function(struct typedb *typedb, const struct spec *spec,
			      const struct traceable *function, unsigned int nth,
			      struct outcome *outcome, struct kft_parse_error *error)
{
	struct unit *types = typedb_unit(typedb, image_of(function), NULL);
	const struct prototype *prototype =
		types ? unit_prototype(types, function->name, nth, function->count) : NULL;
	struct signature *signature =
		prototype ? signature_new(prototype, HOST_ARCHITECTURE) : NULL;
	struct scope scope = { types, signature || !spec->condition ? prototype : NULL, signature,
			       spec->kind != ON_CALL };
	char *test = test_of(spec, &scope, error);

	outcome->nr_typed += scope.prototype && (spec->kind == ON_CALL || prototype->result);
	signature_free(signature);
	return test;
}

/* Compiles one line for all the functions of one name and module, since it applies to all. */
static void compile_name(struct typedb *typedb, const struct spec *spec,
			 const struct traceable *function, struct outcome *outcome)
{
	struct kft_parse_error error;
	char *test = compile_function(typedb, spec, function, 0, outcome, &error);
	bool fits = test;
	unsigned int nth;

	for (nth = 1; fits && nth < function->count; nth++) {
		char *other = compile_function(typedb, spec, function, nth, outcome, &error);

		fits = other && !strcmp(test, other);
		if (!fits)
			kft_reject(&error, NULL, "%u functions have that name, and their types differ",
				   function->count);
		free(other);
	}
	if (fits) {
		const char *build_id = types_build_id(typedb_unit(typedb, image_of(function),
								  NULL));

		bytes_printf(&outcome->lines, "%s%s:mod:%s%.*s%s%s%s if %s\n", kinds[spec->kind],
			     function->name, image_of(function), spec->options_size,
			     spec->options, spec->exact ? "" : " exact", build_id ? " build=" : "",
			     build_id ?: "", test);
		outcome->nr_lines++;
	} else if (!outcome->nr_refused++) {
		outcome->refused = function->name;
		outcome->error = error;
	}
	free(test);
}

static bool is_meant(const struct spec *spec, const struct traceable *function)
{
	return traceable_matches(function, &spec->pattern) &&
	       (!spec->exact || !function->name[kft_base_length(function->name)] ||
		!strcmp(function->name, spec->pattern.name));
}

static char *settle(const char *text, const struct spec *spec, const struct outcome *outcome)
{
	const struct kft_parse_error *error = &outcome->error;

	if (!outcome->nr_typed && !spec->condition) {
		if (outcome->nr_refused)
			complain("trigger '%s': the result's type is unknown, so -1 to -%d counts as an error",
				 shown(text), ERRNO_MAX);
		return xasprintf("%s\n", text);
	}
	if (!outcome->nr_lines && !outcome->nr_refused)
		complain("trigger '%s': no function matches" MORE
			 "try: kftrace why %s; a module that is not loaded needs :mod:MODULE and --debuginfo FILE",
			 shown(text), spec->pattern.name);
	else if (!outcome->nr_lines)
		complain("trigger on %s: %s" MORE "%s" MORE "%*s^", outcome->refused, error->why, text,
			 error->at && spec->condition ? (int)(error->at - text) : 0, "");
	else if (outcome->nr_lines > LINES_MAX)
		complain("trigger '%s': it needs a line for each of %zu functions, and at most %d fit"
			 MORE "name fewer, or write one condition in the module's syntax",
			 shown(text), outcome->nr_lines, LINES_MAX);
	else if (outcome->nr_refused)
		complain("trigger '%s' does not fit %zu of %zu functions, which will not fire it" MORE
			 "%s: %s", shown(text), outcome->nr_refused,
			 outcome->nr_refused + outcome->nr_lines, outcome->refused, error->why);
	if (!outcome->nr_lines || outcome->nr_lines > LINES_MAX)
		return NULL;
	return xstrdup((const char *)outcome->lines.data);
}

char *trigger_compile(struct typedb *typedb, const char *text)
{
	struct outcome outcome = { 0 };
	struct traceables all;
	struct spec spec;
	const char *at;
	char *lines;
	size_t i;

	for (at = text; *at && (!iscntrl((u8)*at) || *at == '\t'); at++)
		;
	if (*at || strchr("#!", text[strspn(text, " \t")])) {
		complain("trigger '%s': expected one line, such as call:FUNC, error:FUNC or warn",
			 shown(text));
		return NULL;
	}
	if (!parse(text, &spec) ||
	    (spec.condition ? is_module_syntax(spec.condition) : spec.kind != ON_ERROR))
		return xasprintf("%s\n", text);
	if (traceables_read(&all))
		return NULL;
	traceables_add_unloaded(&all, typedb, spec.pattern.module);
	traceables_number(&all);
	for (i = 0; i < all.count; i++) {
		if (!all.functions[i].nth && is_meant(&spec, &all.functions[i]))
			compile_name(typedb, &spec, &all.functions[i], &outcome);
	}
	lines = settle(text, &spec, &outcome);
	bytes_free(&outcome.lines);
	traceables_free(&all);
	return lines;
}
