// SPDX-License-Identifier: GPL-2.0
/* Each end of a link can stand for several functions, and each of those has a spec for its key. */
#include "base/bytes.h"
#include "base/message.h"
#include "control/traceable.h"
#include "expr/expression.h"
#include "rules/link_rows.h"
#include "symbols/kallsyms.h"

struct link_compiler {
	struct settings *wanted;
	struct typedb *typedb;
	struct traceables functions;	/* at least those that some link names */
	struct strings unloaded;	/* the modules whose files have been added to those */
	bool selects;			/* nothing else names a function to trace */
};

/* One end of a link while it is compiled. */
struct end {
	const struct link *link;
	enum side side;
	struct strings rules;		/* "PATTERN { SPEC }" for each function; they are copies */
	size_t nr_failed;
	const char *failed;		/* the first function that it does not fit */
	const char *failed_text;	/* the expression that @error points into */
	struct kft_parse_error error;
};

static void end_free(struct end *end)
{
	array_free((char **)end->rules.all, end->rules.count, free);
}

static const struct arg_spec *spec_of(const struct end *end)
{
	return &end->link->pair.ends[end->side];
}

static int add_value(struct bytes *spec, const struct scope *scope, const char *name,
		     const char *text, struct kft_parse_error *error)
{
	struct operand operand;
	struct fetch fetch;

	if (expression_parse(scope, text, &operand, error))
		return -EINVAL;
	if (operand.kind == OPERAND_NUMBER) {
		bytes_printf(spec, " %s=\\%llu", name, operand.offset);
		return 0;
	}
	if (operand_fetch_number(&operand, &fetch, error)) {
		error->at = text;
		return -EINVAL;
	}
	if (scope->at_return && fetch.via_copy)
		return kft_reject(error, text, "the function may have overwritten this on its stack");
	bytes_printf(spec, " %s=%s", name, fetch.text);
	return 0;
}

/* Returns the values and the condition, or NULL. *@text is then the expression that is wrong. */
static char *compile_spec(const struct end *end, struct scope scope, const char **text,
			  struct kft_parse_error *error)
{
	const char *condition = end->link->pair.conditions[end->side];
	struct bytes spec __cleanup(bytes_free) = { 0 };
	char *test __free(free) = NULL;

	scope.numbered_arguments = true;
	*text = condition;
	if (condition && condition_compile(&scope, condition, &test, error))
		return NULL;
	scope.at_return = spec_of(end)->kind == SPEC_OUT;
	if (scope.at_return)
		bytes_printf(&spec, " return");
	*text = spec_of(end)->text;
	if (add_value(&spec, &scope, "key", *text, error))
		return NULL;
	*text = end->link->callback;
	if (*text && add_value(&spec, &scope, "callback", *text, error))
		return NULL;
	return xasprintf("%s%s%s", (char *)spec.data, test ? " if " : "", test ?: "");
}

static void note_failure(struct end *end, const char *function, const char *text,
			 const struct kft_parse_error *error)
{
	if (end->nr_failed++)
		return;
	end->failed = function;
	end->failed_text = text;
	end->error = *error;
}

/* BTF describes "f.isra.0" as "f", so with both symbols its prototype may be that of either. */
static bool has_clone(const struct traceables *all, const struct traceable *function)
{
	size_t size = strlen(function->name);

	for (const struct traceable *at = all->functions; at < all->functions + all->count; at++) {
		if (clone_origin_size(at->name) == size &&
		    !strncmp(at->name, function->name, size) &&
		    !strcmp(image_of(at), image_of(function)))
			return true;
	}
	return false;
}

static char *compile_function(const struct link_compiler *compiler, struct end *end,
			      const struct traceable *function, struct unit *types,
			      unsigned int nth)
{
	bool known = types && !(unit_confuses_clones(types) &&
				has_clone(&compiler->functions, function));
	const struct prototype *prototype =
		known ? unit_prototype(types, function->name, nth, function->count) : NULL;
	struct signature *signature =
		prototype ? signature_new(prototype, HOST_ARCHITECTURE) : NULL;
	struct kft_parse_error error = { 0 };
	const char *text = spec_of(end)->text;
	struct scope scope = { 0 };
	char *spec = NULL;

	if (end->link->origin != LINK_BUILT_IN)
		scope = scope_of(compiler->typedb, image_of(function), signature ? prototype : NULL,
				 signature);
	scope.shared = function->count > 1 || !signature || kft_is_glob(spec_of(end)->pattern.name);
	if (signature || suffix_kind(function->name) <= SUFFIX_RENAMED)
		spec = compile_spec(end, scope, &text, &error);
	else
		kft_reject(&error, NULL,
			   "the compiler has changed its parameters, and only DWARF says where they are; give --debuginfo PATH");
	if (!spec)
		note_failure(end, function->name, text, &error);
	signature_free(signature);
	return spec;
}

/* Compiles the functions of one name and module. If their specs differ, each gets its own rule. */
static void compile_name(const struct link_compiler *compiler, struct end *end,
			 const struct traceable *function)
{
	struct unit *types = end->link->origin == LINK_BUILT_IN ? NULL :
			     typedb_unit(compiler->typedb, image_of(function), NULL);
	const char *build_id = types_build_id(types);
	char **specs = xcalloc(function->count, sizeof(*specs));
	bool alike = true;

	for (unsigned int i = 0; i < function->count; i++) {
		specs[i] = compile_function(compiler, end, function, types, i);
		alike = alike && specs[i] && !strcmp(specs[0], specs[i]);
	}
	for (unsigned int i = 0; i < (alike ? 1 : function->count); i++) {
		char *nth __free(free) = alike ? xstrdup("") : xasprintf(" nth=%u", i + 1);

		if (specs[i])
			array_add(end->rules.all, end->rules.count,
				  xasprintf("%s:mod:%s { exact%s%s%s%s }", function->name,
					    image_of(function), build_id ? " build=" : "",
					    build_id ?: "", nth, specs[i]));
	}
	array_free(specs, function->count, free);
}

/* Leaves the pattern to the module, which applies it to the modules that are loaded later too. */
static void compile_pattern(struct end *end)
{
	const struct kft_pattern *pattern = &spec_of(end)->pattern;
	struct kft_parse_error error = { 0 };
	const char *text;

	char *spec __free(free) = compile_spec(end, (struct scope){ 0 }, &text, &error);

	if (spec)
		array_add(end->rules.all, end->rules.count,
			  xasprintf("%s:mod:%s { exact%s }", pattern->name, pattern->module, spec));
	else
		note_failure(end, pattern->name, text, &error);
}

/* A file's link is for any kernel, and what is a module in one is built into another. */
static bool end_matches(const struct end *end, const struct traceable *function)
{
	const struct kft_pattern *pattern = &spec_of(end)->pattern;

	/* A part such as "f.part.0" is called by f, which has been seen already. */
	if (suffix_kind(function->name) == SUFFIX_CLONE && !clone_origin_size(function->name) &&
	    strcmp(function->name, pattern->name))
		return false;
	return traceable_matches(function, pattern) ||
	       (end->link->origin != LINK_OPTION && !function->module &&
		!strcmp(function->name, pattern->name));
}

static bool needs_lookup(const struct link *link, enum side side)
{
	return link->origin != LINK_BUILT_IN || !kft_is_glob(link->pair.ends[side].pattern.module);
}

static void compile_end(const struct link_compiler *compiler, struct end *end)
{
	const struct traceables *all = &compiler->functions;
	const char *module = spec_of(end)->pattern.module;

	for (size_t i = 0; needs_lookup(end->link, end->side) && i < all->count; i++) {
		if (!all->functions[i].nth && end_matches(end, &all->functions[i]))
			compile_name(compiler, end, &all->functions[i]);
	}
	if (!end->rules.count && !end->nr_failed && *module && !image_is_loaded(module) &&
	    match_string(compiler->unloaded.all, compiler->unloaded.count, module) < 0)
		compile_pattern(end);
}

/* Says what is wrong with @end, unless it only means that the link is not for this kernel. */
static void report(const struct end *end)
{
	const struct kft_parse_error *error = &end->error;
	const struct link *link = end->link;

	if (link->origin == LINK_BUILT_IN)
		return;
	if (end->nr_failed && end->rules.count)
		complain("%s '%s' does not fit %zu of %zu functions, which are not followed" MORE
			 "%s: %s", link->where, spec_of(end)->text, end->nr_failed,
			 end->nr_failed + end->rules.count, end->failed, error->why);
	else if (end->nr_failed)
		complain("%s of %s%s: %s" MORE "%s" MORE "%*s^", link->where, end->failed,
			 link->origin == LINK_OPTION ? "" : " is left out", error->why,
			 end->failed_text, error->at ? (int)(error->at - end->failed_text) : 0, "");
	else if (!end->rules.count && link->origin == LINK_OPTION)
		complain("--link: no function matches '%s'" MORE
			 "try: kftrace why %s; a module that is not loaded needs :mod:MODULE",
			 spec_of(end)->function, spec_of(end)->pattern.name);
	else if (!end->rules.count && link->origin == LINK_FILE)
		complain("%s is left out: no function matches '%s'", link->where,
			 spec_of(end)->function);
}

/* Rows of one name share their keys, so each function needs to be in only one of them. */
static void add_rows(struct link_compiler *compiler, const struct end *left,
		     const struct end *right)
{
	const struct strings *from = &left->rules, *to = &right->rules;
	const struct link *link = left->link;

	for (size_t i = 0; i < MAX(from->count, to->count); i++) {
		const char *rule = from->all[MIN(i, from->count - 1)];

		settings_add_extra(compiler->wanted, "link %s%s%s %s => %s", link->name,
				   link->device ? " device" : "", link->fresh ? " fresh" : "", rule,
				   link->callback ? "callback" : to->all[MIN(i, to->count - 1)]);
		if (compiler->selects && link->origin == LINK_OPTION && i < from->count)
			settings_add_line(compiler->wanted, SETTING_FILTER, "%.*s",
					  (int)strcspn(rule, " "), rule);
	}
}

static int compile_link(struct link_compiler *compiler, const struct link *link)
{
	struct end left __cleanup(end_free) = { .link = link, .side = LEFT };
	struct end right __cleanup(end_free) = { .link = link, .side = RIGHT };

	compile_end(compiler, &left);
	report(&left);
	if (left.rules.count && !link->callback) {
		compile_end(compiler, &right);
		report(&right);
	}
	if (!left.rules.count || (!right.rules.count && !link->callback))
		return link->origin == LINK_OPTION ? -1 : 0;
	add_rows(compiler, &left, &right);
	return 0;
}

static void add_unloaded(struct link_compiler *compiler, const char *module)
{
	size_t before = compiler->functions.count;
	struct strings *unloaded = &compiler->unloaded;
	char *copy;

	if (!module || match_string(unloaded->all, unloaded->count, module) >= 0)
		return;
	copy = xstrdup(module);
	traceables_add_unloaded(&compiler->functions, compiler->typedb, copy);
	if (compiler->functions.count > before)
		array_add(unloaded->all, unloaded->count, copy);
	else
		free(copy);
}

/* Each question makes the module walk the kernel's symbols, so a name is asked for only once. */
static void add_question(struct pattern_list *list, struct kft_pattern pattern)
{
	if (!kft_is_glob(pattern.name))
		*pattern.module = '\0';
	for (size_t i = 0; i < list->count; i++) {
		if (!strcmp(list->patterns[i].name, pattern.name) &&
		    !strcmp(list->patterns[i].module, pattern.module))
			return;
	}
	patterns_append(list, pattern);
}

static int find_functions(struct link_compiler *compiler, const struct arg_specs *specs)
{
	struct pattern_list questions __cleanup(patterns_free) = { 0 };
	struct strings modules = { 0 };
	int err;

	for (size_t i = 0; i < specs->nr_links; i++) {
		const struct link *link = specs->links[i];

		for (int side = LEFT; side < link_sides(link); side++) {
			const struct kft_pattern *pattern = &link->pair.ends[side].pattern;

			if (needs_lookup(link, side))
				add_question(&questions, *pattern);
			if (link->origin != LINK_BUILT_IN)
				array_add(modules.all, modules.count, pattern->module);
		}
	}
	err = traceables_read_matching(&compiler->functions, &questions);
	for (size_t i = 0; !err && i < modules.count; i++)
		add_unloaded(compiler, modules.all[i]);
	for (size_t i = 0; !err && modules.count && i < specs->paths.count; i++) {
		char *module __free(free) = module_of_path(specs->paths.all[i]);

		add_unloaded(compiler, module);
	}
	free(modules.all);
	traceables_number(&compiler->functions);
	return err;
}

/* A --link replaces the links of the files that begin at the same function. */
static bool is_replaced(const struct arg_specs *specs, const struct link *link)
{
	for (size_t i = 0; link->origin != LINK_OPTION && i < specs->nr_links; i++) {
		if (specs->links[i]->origin == LINK_OPTION &&
		    !strcmp(specs->links[i]->pair.ends[LEFT].pattern.name,
			    link->pair.ends[LEFT].pattern.name))
			return true;
	}
	return false;
}

int link_rows_compile(struct settings *wanted, const struct arg_specs *specs, struct typedb *typedb)
{
	struct link_compiler compiler = {
		.wanted = wanted, .typedb = typedb,
		.selects = wanted->text[SETTING_FILTER] && !*wanted->text[SETTING_FILTER],
	};
	int err = specs->nr_links ? find_functions(&compiler, specs) : 0;

	for (size_t i = 0; i < specs->nr_links && !err; i++) {
		if (!is_replaced(specs, specs->links[i]))
			err = compile_link(&compiler, specs->links[i]);
	}
	traceables_free(&compiler.functions);
	array_free((char **)compiler.unloaded.all, compiler.unloaded.count, free);
	return err;
}
