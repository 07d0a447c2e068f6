// SPDX-License-Identifier: GPL-2.0
/* Works out which functions the filter, roots, triggers and argument specs select. */
#include "base/array.h"
#include "base/message.h"
#include "rules/func_selection.h"

/* Past this many functions, those of the kernel that only a glob selects get no rule. */
#define FUNCTIONS_MAX	8192

static bool has_fetch_spec(const struct kft_pattern *pattern, const char *line)
{
	return pattern->spec;
}

static void read_patterns(struct func_selection *selection, struct pattern_list *list,
			  const char *text)
{
	patterns_collect(list, text, NULL);
	patterns_collect(&selection->hand_written, text, has_fetch_spec);
}

/* Whether @list selects @function, as in the module. Sets *@named if a name without a glob does. */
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

static void note_clone(struct func_selection *selection, const struct traceable *function)
{
	int size = (int)clone_origin_size(function->name);

	if (size)
		array_add(selection->cloned, selection->nr_cloned,
			  xasprintf("%s:%.*s", image_of(function), size, function->name));
}

bool func_selection_cloned(const struct func_selection *selection, const struct traceable *function)
{
	char *key __free(free) = xasprintf("%s:%s", image_of(function), function->name);

	return array_find(&key, selection->cloned, selection->nr_cloned, by_text);
}

static void consider(struct func_selection *selection, const struct traceable *function,
		     bool loaded)
{
	struct selected_func selected = { *function, .required = function->module };
	bool has_spec = false, unused = false, listed;
	size_t i;

	note_clone(selection, function);
	for (i = 0; i < selection->specs->count; i++) {
		if (!traceable_matches(function, &selection->specs->list[i].pattern))
			continue;
		has_spec = true;
		selection->matches[i].loaded |= loaded;
		if (!loaded)
			selection->matches[i].module = function->module;
	}
	listed = selects(&selection->filter, function, &selected.required);
	if (has_spec || selects(&selection->roots, function, &unused)) {
		selected.required = true;
	} else if (selects(&selection->triggered, function, &unused)) {
		selected.required = true;
		selected.only_triggered = !listed;
	} else if (!listed) {
		return;
	}
	if (selects(&selection->notrace, function, &unused))
		return;
	selected.hand_written = selects(&selection->hand_written, function, &unused);
	array_add(selection->list, selection->count, selected);
}

/* If @module is not loaded, considers the functions in its file. */
static void consider_module(struct func_selection *selection, const char *module)
{
	struct traceables unloaded __cleanup(traceables_free) = { 0 };
	size_t i;

	if (!module ||
	    match_string((const char **)selection->unloaded, selection->nr_unloaded, module) >= 0)
		return;
	module = xstrdup(module);
	array_add(selection->unloaded, selection->nr_unloaded, (char *)module);
	traceables_add_unloaded(&unloaded, selection->typedb, module);
	for (i = 0; i < unloaded.count; i++)
		consider(selection, &unloaded.functions[i], false);
}

static void consider_modules(struct func_selection *selection)
{
	const struct arg_specs *specs = selection->specs;
	size_t i;

	for (i = 0; i < selection->filter.count; i++)
		consider_module(selection, selection->filter.patterns[i].module);
	for (i = 0; i < selection->roots.count; i++)
		consider_module(selection, selection->roots.patterns[i].module);
	for (i = 0; i < selection->triggered.count; i++)
		consider_module(selection, selection->triggered.patterns[i].module);
	for (i = 0; i < specs->count; i++)
		consider_module(selection, specs->list[i].pattern.module);
	for (i = 0; i < specs->paths.count; i++) {
		char *module __free(free) = module_of_path(specs->paths.all[i]);

		consider_module(selection, module);
	}
}

static int by_name(const void *a, const void *b)
{
	const struct traceable *x = &((const struct selected_func *)a)->function;
	const struct traceable *y = &((const struct selected_func *)b)->function;

	return strcmp(image_of(x), image_of(y)) ?: strcmp(x->name, y->name);
}

static void keep_only_required(struct func_selection *selection)
{
	size_t kept = 0, i;

	for (i = 0; i < selection->count; i++) {
		if (selection->list[i].required)
			selection->list[kept++] = selection->list[i];
	}
	if (kept < selection->count && typedb_unit(selection->typedb, KFT_KERNEL_NAME, NULL))
		complain("over %d functions are traced, so strings and values on the stack are read only for roots, modules and functions named without a glob",
			 FUNCTIONS_MAX);
	selection->count = kept;
}

/* Adds the patterns of @from that select functions, unless @to has them. */
static void add_selecting(struct pattern_list *to, const struct kft_pattern *from, size_t count)
{
	for (; count--; from++) {
		bool covered = from->remove;

		for (size_t i = 0; i < to->count && !covered; i++)
			covered = !strcmp(to->patterns[i].name, from->name) &&
				  !strcmp(to->patterns[i].module, from->module);
		if (!covered)
			patterns_append(to, *from);
	}
}

static int read_candidates(struct func_selection *selection)
{
	struct pattern_list list __cleanup(patterns_free) = { 0 };

	add_selecting(&list, selection->filter.patterns, selection->filter.count);
	add_selecting(&list, selection->roots.patterns, selection->roots.count);
	add_selecting(&list, selection->triggered.patterns, selection->triggered.count);
	for (size_t i = 0; i < selection->specs->count; i++)
		add_selecting(&list, &selection->specs->list[i].pattern, 1);
	return traceables_read_matching(&selection->candidates, &list);
}

int func_selection_make(struct func_selection *selection, const struct settings *wanted)
{
	size_t i;

	selection->matches = xcalloc(selection->specs->count, sizeof(*selection->matches));
	read_patterns(selection, &selection->filter, wanted->text[SETTING_FILTER]);
	read_patterns(selection, &selection->roots, wanted->text[SETTING_ROOTS]);
	read_patterns(selection, &selection->notrace, wanted->text[SETTING_NOTRACE]);
	if (read_candidates(selection))
		return -1;
	for (i = 0; i < selection->candidates.count; i++)
		consider(selection, &selection->candidates.functions[i], true);
	consider_modules(selection);
	if (selection->count > FUNCTIONS_MAX)
		keep_only_required(selection);
	/* A glob often meets a function that BTF lacks, and an alias is hardly ever the cause. */
	for (i = 0; i < selection->count && !selection->specs->count; i++) {
		if (!selection->list[i].required)
			typedb_hurry(selection->typedb, true);
	}
	array_sort(selection->cloned, selection->nr_cloned, by_text);
	array_sort(selection->list, selection->count, by_name);
	return 0;
}

size_t func_selection_same_name(const struct func_selection *selection, size_t first)
{
	size_t end = first + 1;

	while (end < selection->count && !by_name(&selection->list[first], &selection->list[end]))
		end++;
	return end - first;
}

void func_selection_free(struct func_selection *selection)
{
	if (selection->typedb)
		typedb_hurry(selection->typedb, false);
	array_free(selection->unloaded, selection->nr_unloaded, free);
	array_free(selection->cloned, selection->nr_cloned, free);
	patterns_free(&selection->filter);
	patterns_free(&selection->roots);
	patterns_free(&selection->notrace);
	patterns_free(&selection->hand_written);
	patterns_free(&selection->triggered);
	traceables_free(&selection->candidates);
	free(selection->list);
	free(selection->matches);
}
