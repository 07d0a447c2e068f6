// SPDX-License-Identifier: GPL-2.0
#include "base/bytes.h"
#include "base/memory.h"
#include "base/message.h"
#include "base/order.h"
#include "control/compiler.h"
#include "control/system.h"
#include "control/traceable.h"
#include "control/triggers.h"
#include "symbols/patterns.h"

/* Past this many functions, those of the kernel that only a glob selects get no rule. */
#define FUNCTIONS_MAX	8192

#ifdef __aarch64__
#define ARCHITECTURE	ARCH_ARM64
#else
#define ARCHITECTURE	ARCH_X86_64
#endif

struct choice {
	struct traceable function;
	bool favoured;		/* it gets a rule however many functions there are */
	bool braces;		/* the user has given it settings */
};

/* What became of one wish. */
struct outcome {
	size_t matched, granted;
	bool loaded;			/* it matches a function that is in the kernel now */
	const char *module;		/* of one that is not */
	const char *refused;		/* the first function that it does not fit */
	struct kft_refusal refusal;
};

struct compiler {
	const struct wishes *wishes;
	struct catalog *catalog;
	struct pattern_list filter, roots, notrace, braces, triggered;
	char **awaited;			/* modules that are not loaded */
	size_t nr_awaited;
	struct choice *choices;
	size_t nr_choices;
	char **cloned;			/* "IMAGE:f" for each "f.isra.0" or the like */
	size_t nr_cloned;
	struct outcome *outcomes;
	struct bytes rules;
	size_t nr_cramped, nr_ambiguous;
	char *cramped;			/* the first of each */
	const char *ambiguous;
	bool returns;
};

static void read_patterns(struct compiler *compiler, struct pattern_list *list, const char *text)
{
	char *copy = xstrdup(text), *rest = copy;
	struct kft_refusal refusal;
	struct kft_pattern pattern;
	const char *line;

	while ((line = strsep(&rest, "\n"))) {
		while (kft_pattern_next(&line, &pattern, &refusal) > 0) {
			patterns_append(list, pattern);
			if (pattern.settings)
				patterns_append(&compiler->braces, pattern);
		}
	}
	free(copy);
}

/* As the module decides it. Sets *@named if that is owed to a name without a glob. */
static bool selects(const struct pattern_list *list, const struct traceable *function, bool *named)
{
	bool selected = false;
	size_t i = list->count;

	while (i--) {
		if (!traceable_matches(function, &list->patterns[i]))
			continue;
		if (list->patterns[i].remove)
			break;
		selected = true;
		*named |= !kft_is_glob(list->patterns[i].name);
	}
	return selected;
}

static void note_clone(struct compiler *compiler, const struct traceable *function)
{
	int size = (int)clone_origin_size(function->name);

	if (!size)
		return;
	compiler->cloned = grow(compiler->cloned, compiler->nr_cloned, sizeof(char *));
	compiler->cloned[compiler->nr_cloned++] =
		xasprintf("%s:%.*s", image_of(function), size, function->name);
}

static bool has_clone(const struct compiler *compiler, const struct traceable *function)
{
	char *key = xasprintf("%s:%s", image_of(function), function->name);
	bool found = compiler->cloned &&
		     bsearch(&key, compiler->cloned, compiler->nr_cloned, sizeof(key), by_text);

	free(key);
	return found;
}

static void consider(struct compiler *compiler, const struct traceable *function, bool loaded)
{
	struct choice choice = { *function, .favoured = function->module };
	bool wished = false, unused = false;
	size_t i;

	note_clone(compiler, function);
	for (i = 0; i < compiler->wishes->count; i++) {
		if (!traceable_matches(function, &compiler->wishes->list[i].pattern))
			continue;
		wished = true;
		compiler->outcomes[i].loaded |= loaded;
		if (!loaded)
			compiler->outcomes[i].module = function->module;
	}
	if (wished || selects(&compiler->roots, function, &unused) ||
	    selects(&compiler->triggered, function, &unused))
		choice.favoured = true;
	else if (!selects(&compiler->filter, function, &choice.favoured))
		return;
	if (selects(&compiler->notrace, function, &unused))
		return;
	choice.braces = selects(&compiler->braces, function, &unused);
	compiler->choices = grow(compiler->choices, compiler->nr_choices, sizeof(choice));
	compiler->choices[compiler->nr_choices++] = choice;
}

/* Takes the functions of a module that is not loaded from its file. */
static void await_module(struct compiler *compiler, const char *module)
{
	struct traceables unloaded = { 0 };
	size_t i;

	if (!module)
		return;
	for (i = 0; i < compiler->nr_awaited; i++) {
		if (!strcmp(compiler->awaited[i], module))
			return;
	}
	compiler->awaited = grow(compiler->awaited, compiler->nr_awaited, sizeof(char *));
	compiler->awaited[compiler->nr_awaited] = xstrdup(module);
	traceables_add_unloaded(&unloaded, compiler->catalog,
				compiler->awaited[compiler->nr_awaited++]);
	for (i = 0; i < unloaded.count; i++)
		consider(compiler, &unloaded.functions[i], false);
	traceables_free(&unloaded);
}

static void await_modules(struct compiler *compiler)
{
	const struct wishes *wishes = compiler->wishes;
	size_t i;

	for (i = 0; i < compiler->filter.count; i++)
		await_module(compiler, compiler->filter.patterns[i].module);
	for (i = 0; i < compiler->roots.count; i++)
		await_module(compiler, compiler->roots.patterns[i].module);
	for (i = 0; i < compiler->triggered.count; i++)
		await_module(compiler, compiler->triggered.patterns[i].module);
	for (i = 0; i < wishes->count; i++)
		await_module(compiler, wishes->list[i].pattern.module);
	for (i = 0; i < wishes->nr_paths; i++) {
		char *module = module_of_path(wishes->paths[i]);

		await_module(compiler, module);
		free(module);
	}
}

static void grant_wishes(struct compiler *compiler, const struct traceable *function,
			 struct rule *rule)
{
	struct kft_refusal refusal;
	size_t i;

	for (i = 0; i < compiler->wishes->count; i++) {
		const struct wish *wish = &compiler->wishes->list[i];
		struct outcome *outcome = &compiler->outcomes[i];

		if (!traceable_matches(function, &wish->pattern))
			continue;
		outcome->matched++;
		if (!rule_add(rule, wish->kind, wish->text, &refusal)) {
			outcome->granted++;
			continue;
		}
		if (!outcome->refused) {
			outcome->refused = function->name;
			outcome->refusal = refusal;
		}
		/* No call is known to meet a condition that cannot be tested. */
		if (wish->kind == WISH_IF)
			rule_add(rule, WISH_IF, "0", &refusal);
	}
}

static char *compile_function(struct compiler *compiler, const struct traceable *function,
			      size_t nth, size_t count)
{
	struct unit *unit = catalog_unit(compiler->catalog, image_of(function), NULL);
	bool known = unit && !(unit_confuses_clones(unit) && has_clone(compiler, function));
	const struct prototype *prototype =
		known ? unit_prototype(unit, function->name, (u32)nth, (u32)count) : NULL;
	struct signature *signature = prototype ? signature_new(prototype, ARCHITECTURE) : NULL;
	struct rule rule = { .scope = { unit, signature ? prototype : NULL, signature, false } };
	const char *left_out;
	char *text;

	if (unit && strcmp(image_of(function), KFT_KERNEL_NAME))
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

/* A rule cannot tell the @count functions of one name and module apart. */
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

static int by_name(const void *a, const void *b)
{
	const struct traceable *x = &((const struct choice *)a)->function;
	const struct traceable *y = &((const struct choice *)b)->function;

	return strcmp(image_of(x), image_of(y)) ?: strcmp(x->name, y->name);
}

static void drop_unfavoured(struct compiler *compiler)
{
	size_t kept = 0, i;

	for (i = 0; i < compiler->nr_choices; i++) {
		if (compiler->choices[i].favoured)
			compiler->choices[kept++] = compiler->choices[i];
	}
	if (kept < compiler->nr_choices && catalog_unit(compiler->catalog, KFT_KERNEL_NAME, NULL))
		complain("over %d functions are traced, so strings and values on the stack are read only for roots, modules and functions named without a glob",
			 FUNCTIONS_MAX);
	compiler->nr_choices = kept;
}

static int compile_choices(struct compiler *compiler)
{
	struct choice *choices = compiler->choices;
	size_t first, end;

	if (compiler->nr_choices > FUNCTIONS_MAX)
		drop_unfavoured(compiler);
	if (compiler->cloned)
		qsort(compiler->cloned, compiler->nr_cloned, sizeof(char *), by_text);
	if (choices)
		qsort(choices, compiler->nr_choices, sizeof(*choices), by_name);
	for (first = 0; first < compiler->nr_choices; first = end) {
		end = first + 1;
		while (end < compiler->nr_choices && !by_name(&choices[first], &choices[end]))
			end++;
		if (compile_name(compiler, &choices[first], end - first))
			return -1;
	}
	return 0;
}

/* A wish has to fit one of its functions. A clone, or another match of a glob, may go without. */
static int settle_wish(const struct wish *wish, const struct outcome *outcome,
		       struct settings *wanted)
{
	const char *option = wish_option(wish->kind);

	if (!outcome->matched && (outcome->loaded || outcome->module))
		return complain("%s of %s: -n takes that function away", option, wish->function);
	if (!outcome->matched)
		return complain("%s: no function matches '%s'" MORE
				"try: kftrace why %s; a module that is not loaded needs --debuginfo FILE",
				option, wish->function, wish->pattern.name);
	if (!outcome->granted)
		return wish_refused(wish, outcome->refused, &outcome->refusal);
	if (outcome->refused)
		complain("%s '%s' does not fit %zu of %zu functions, which are %s" MORE "%s: %s",
			 option, wish->text, outcome->matched - outcome->granted, outcome->matched,
			 wish->kind == WISH_IF ? "not recorded" : "recorded without it",
			 outcome->refused, outcome->refusal.why);
	if (outcome->loaded || *wish->pattern.module)
		settings_add_line(wanted, SETTING_FILTER, "%s", wish->function);
	else
		settings_add_line(wanted, SETTING_FILTER, "%s:mod:%s", wish->pattern.name,
				  outcome->module);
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
		char *lines = trigger_compile(compiler->catalog, strsep(&rest, "\n")), *more = lines;

		err = lines ? 0 : -1;
		while (more && *more) {
			const char *line = strsep(&more, "\n");

			settings_add_line(wanted, SETTING_TRIGGERS, "%s", line);
			if (trigger_pattern(line, &pattern))
				patterns_append(&compiler->triggered, pattern);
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
	read_patterns(compiler, &compiler->filter, wanted->text[SETTING_FILTER]);
	read_patterns(compiler, &compiler->roots, wanted->text[SETTING_ROOTS]);
	read_patterns(compiler, &compiler->notrace, wanted->text[SETTING_NOTRACE]);
	for (i = 0; i < all->count; i++)
		consider(compiler, &all->functions[i], true);
	await_modules(compiler);
	if (compile_choices(compiler) || catalog_refused(compiler->catalog))
		return -1;
	for (i = 0; i < compiler->wishes->count; i++) {
		if (settle_wish(&compiler->wishes->list[i], &compiler->outcomes[i], wanted))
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

int compiler_run(struct settings *wanted, const struct wishes *wishes, struct catalog *catalog)
{
	struct compiler compiler = { .wishes = wishes, .catalog = catalog };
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
	compiler.returns = *wanted->text[SETTING_GRAPH] == '1';
	compiler.outcomes = xcalloc(wishes->count, sizeof(*compiler.outcomes));
	err = compile(&compiler, &all, wanted);

	while (compiler.nr_awaited)
		free(compiler.awaited[--compiler.nr_awaited]);
	free(compiler.awaited);
	while (compiler.nr_cloned)
		free(compiler.cloned[--compiler.nr_cloned]);
	free(compiler.cloned);
	free(compiler.filter.patterns);
	free(compiler.roots.patterns);
	free(compiler.notrace.patterns);
	free(compiler.braces.patterns);
	free(compiler.triggered.patterns);
	free(compiler.choices);
	free(compiler.outcomes);
	free(compiler.cramped);
	bytes_free(&compiler.rules);
	traceables_free(&all);
	return err;
}
