// SPDX-License-Identifier: GPL-2.0
/* Parses a trigger, and compiles its condition for each function that it names. */
#include "base/bytes.h"
#include "base/memory.h"
#include "base/message.h"
#include "expr/expression.h"
#include "rules/triggers.h"
#include "trace/statuses.h"
#include "trace/value.h"

#define LINES_MAX	32	/* of the triggers file */
#define SEPARATORS	" \t,"

enum kind { ON_CALL, ON_SLOW, ON_STUCK, ON_ERROR };

static const char *const kinds[] = { "call:", "slow:", "stuck:", "error:" };

/* A parsed call, slow, stuck or error trigger. */
struct trigger {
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

static bool parse(const char *text, struct trigger *trigger)
{
	char *pattern __free(free) = NULL;
	struct kft_parse_error error;
	const char *at, *word;
	bool valid;

	text += strspn(text, " \t");
	for (trigger->kind = ON_CALL; strncmp(text, kinds[trigger->kind],
					      strlen(kinds[trigger->kind]));
	     trigger->kind++) {
		if (trigger->kind == ON_ERROR)
			return false;
	}
	text += strlen(kinds[trigger->kind]);
	trigger->options = text + strcspn(text, " \t>\n");
	pattern = xasprintf("%.*s", (int)(trigger->options - text), text);
	at = pattern;
	valid = kft_pattern_next(&at, &trigger->pattern, &error) > 0 && !*at &&
		!trigger->pattern.remove && !trigger->pattern.spec;
	trigger->pattern.start = NULL;
	trigger->pattern.spec = NULL;

	word = find_option(trigger->options, "if");
	trigger->condition = word ? word + 2 + strspn(word + 2, " \t") : NULL;
	trigger->options_size = (int)(word ? (size_t)(word - trigger->options) :
					     strlen(trigger->options));
	while (trigger->options_size &&
	       strchr(SEPARATORS, trigger->options[trigger->options_size - 1]))
		trigger->options_size--;
	trigger->exact = find_option(trigger->options, "exact");
	return valid;
}

bool trigger_pattern(const char *text, struct kft_pattern *pattern)
{
	struct trigger trigger;

	if (!parse(text, &trigger))
		return false;
	*pattern = trigger.pattern;
	return true;
}

bool trigger_stops(const char *trigger)
{
	return find_option(trigger, "stop");
}

/* Whether the '(' at @at ends an offset, as in "+8(" or "+u0x10(". */
static bool follows_offset(const char *start, const char *at)
{
	while (at > start && (isalnum((u8)at[-1]) || at[-1] == '_'))
		at--;
	return isdigit((u8)at[*at == 'u']);
}

/* Whether @condition is in the module's syntax and not in C. A bare "$retval" counts as C. */
static bool is_module_syntax(const char *condition)
{
	bool quoted = false, after_operand = false;

	for (const char *at = condition; *at; at++) {
		quoted ^= *at == '"';
		if (quoted || isblank((u8)*at))
			continue;
		if (!strncmp(at, "::", 2))
			at++;
		else if (*at == '\\' || *at == ':' || (strchr("%@", *at) && !after_operand) ||
			 (*at == '(' && follows_offset(condition, at)) ||
			 (*at == '$' && strncmp(at, "$retval", strlen("$retval"))))
			return true;
		after_operand = isalnum((u8)*at) || strchr("_)]", *at);
	}
	return false;
}

char *trigger_error_test(const struct type *result)
{
	const struct type *plain = type_plain(result);
	char *builtin = status_condition(result);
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
struct compiled {
	struct bytes lines;
	size_t nr_lines, nr_typed, nr_failed;
	const char *failed;		/* the first function that it does not fit */
	struct kft_parse_error error;
};

/* Returns the trigger's condition in the module's syntax, or NULL with @error set. */
static char *compile_condition(const struct trigger *trigger, const struct scope *scope,
			       struct kft_parse_error *error)
{
	char *test = NULL, *type;

	if (trigger->condition) {
		condition_compile(scope, trigger->condition, &test, error);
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

static char *compile_function(struct typedb *typedb, const struct trigger *trigger,
			      const struct traceable *function, unsigned int nth,
			      struct compiled *compiled, struct kft_parse_error *error)
{
	struct unit *types = typedb_unit(typedb, image_of(function), NULL);
	const struct prototype *prototype =
		types ? unit_prototype(types, function->name, nth, function->count) : NULL;
	struct signature *signature =
		prototype ? signature_new(prototype, HOST_ARCHITECTURE) : NULL;
	struct scope scope = scope_of(typedb, image_of(function),
				      signature || !trigger->condition ? prototype : NULL,
				      signature);
	char *test;

	scope.at_return = trigger->kind != ON_CALL;
	scope.shared = function->count > 1 || !scope.prototype ||
		       kft_is_glob(trigger->pattern.name);
	test = compile_condition(trigger, &scope, error);
	compiled->nr_typed += scope.prototype && (trigger->kind == ON_CALL || prototype->result);
	signature_free(signature);
	return test;
}

/* @nth is 0 for a line that applies to all functions of the name. */
static void add_line(struct typedb *typedb, const struct trigger *trigger,
		     const struct traceable *function, unsigned int nth, const char *test,
		     struct compiled *compiled)
{
	const char *build_id = types_build_id(typedb_unit(typedb, image_of(function), NULL));

	bytes_printf(&compiled->lines, "%s%s:mod:%s%.*s%s%s%s", kinds[trigger->kind], function->name,
		     image_of(function), trigger->options_size, trigger->options,
		     trigger->exact ? "" : " exact", build_id ? " build=" : "", build_id ?: "");
	if (nth)
		bytes_printf(&compiled->lines, " nth=%u", nth);
	bytes_printf(&compiled->lines, " if %s\n", test);
	compiled->nr_lines++;
}

/* Compiles the functions of one name and module. If their tests differ, each gets its own line. */
static void compile_name(struct typedb *typedb, const struct trigger *trigger,
			 const struct traceable *function, struct compiled *compiled)
{
	char **tests = xcalloc(function->count, sizeof(*tests));
	struct kft_parse_error error;
	bool alike = true;

	for (unsigned int i = 0; i < function->count; i++) {
		tests[i] = compile_function(typedb, trigger, function, i, compiled, &error);
		alike = alike && tests[i] && !strcmp(tests[0], tests[i]);
		if (!tests[i] && !compiled->nr_failed++) {
			compiled->failed = function->name;
			compiled->error = error;
		}
	}
	for (unsigned int i = 0; i < (alike ? 1 : function->count); i++) {
		if (tests[i])
			add_line(typedb, trigger, function, alike ? 0 : i + 1, tests[i], compiled);
	}
	array_free(tests, function->count, free);
}

static bool trigger_matches(const struct trigger *trigger, const struct traceable *function)
{
	return traceable_matches(function, &trigger->pattern) &&
	       (!trigger->exact || !function->name[kft_base_length(function->name)] ||
		!strcmp(function->name, trigger->pattern.name));
}

static char *finish(const char *text, const struct trigger *trigger,
		    const struct compiled *compiled)
{
	const struct kft_parse_error *error = &compiled->error;

	if (!compiled->nr_typed && !trigger->condition) {
		if (compiled->nr_failed)
			complain("trigger '%s': the result's type is unknown, so -1 to -%d counts as an error",
				 shown(text), ERRNO_MAX);
		return xasprintf("%s\n", text);
	}
	if (!compiled->nr_lines && !compiled->nr_failed)
		complain("trigger '%s': no function matches" MORE
			 "try: kftrace why %s; a module that is not loaded needs :mod:MODULE and --debuginfo FILE",
			 shown(text), trigger->pattern.name);
	else if (!compiled->nr_lines)
		complain("trigger on %s: %s" MORE "%s" MORE "%*s^", compiled->failed, error->why, text,
			 error->at && trigger->condition ? (int)(error->at - text) : 0, "");
	else if (compiled->nr_lines > LINES_MAX)
		complain("trigger '%s': it needs a line for each of %zu functions, and at most %d fit"
			 MORE "name fewer, or write one condition in the module's syntax",
			 shown(text), compiled->nr_lines, LINES_MAX);
	else if (compiled->nr_failed)
		complain("trigger '%s' does not fit %zu of %zu functions, which will not fire it" MORE
			 "%s: %s", shown(text), compiled->nr_failed,
			 compiled->nr_failed + compiled->nr_lines, compiled->failed, error->why);
	if (!compiled->nr_lines || compiled->nr_lines > LINES_MAX)
		return NULL;
	return xstrdup((const char *)compiled->lines.data);
}

char *trigger_compile(struct typedb *typedb, const char *text)
{
	struct compiled compiled = { 0 };
	struct traceables all __cleanup(traceables_free) = { 0 };
	struct trigger trigger;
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
	/* The module refuses a stuck trigger's condition, and says what to do instead. */
	if (!parse(text, &trigger) || trigger.kind == ON_STUCK ||
	    (trigger.condition ? is_module_syntax(trigger.condition) : trigger.kind != ON_ERROR))
		return xasprintf("%s\n", text);
	if (traceables_read_matching(&all, &(struct pattern_list){ &trigger.pattern, 1 }))
		return NULL;
	traceables_add_unloaded(&all, typedb, trigger.pattern.module);
	traceables_number(&all);
	for (i = 0; i < all.count; i++) {
		if (!all.functions[i].nth && trigger_matches(&trigger, &all.functions[i]))
			compile_name(typedb, &trigger, &all.functions[i], &compiled);
	}
	lines = finish(text, &trigger, &compiled);
	bytes_free(&compiled.lines);
	return lines;
}
