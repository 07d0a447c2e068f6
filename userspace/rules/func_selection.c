// SPDX-License-Identifier: GPL-2.0
/* Works out which functions the filter, roots, triggers and argument specs select. */
#include "base/memory.h"
#include "base/message.h"
#include "base/order.h"
#include "rules/func_selection.h"

/* Past this many functions, those of the kernel that only a glob selects get no rule. */
#define FUNCTIONS_MAX	8192

static bool has_fetch_spec(const struct kft_pattern *pattern, const char *line)
{
	return pattern->settings;
}

static void read_patterns(struct choices *choices, struct pattern_list *list, const char *text)
{
	patterns_collect(list, text, NULL);
	patterns_collect(&choices->braces, text, has_fetch_spec);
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

static void note_clone(struct choices *choices, const struct traceable *function)
{
	int size = (int)clone_origin_size(function->name);

	if (!size)
		return;
	choices->cloned = grow(choices->cloned, choices->nr_cloned, sizeof(char *));
	choices->cloned[choices->nr_cloned++] =
		xasprintf("%s:%.*s", image_of(function), size, function->name);
}

bool choices_have_clone(const struct choices *choices, const struct traceable *function)
{
	char *key = xasprintf("%s:%s", image_of(function), function->name);
	bool found = choices->cloned &&
		     bsearch(&key, choices->cloned, choices->nr_cloned, sizeof(key), by_text);

	free(key);
	return found;
}

static void consider(struct choices *choices, const struct traceable *function, bool loaded)
{
	struct choice choice = { *function, .favoured = function->module };
	bool wished = false, unused = false;
	size_t i;

	note_clone(choices, function);
	for (i = 0; i < choices->wishes->count; i++) {
		if (!traceable_matches(function, &choices->wishes->list[i].pattern))
			continue;
		wished = true;
		choices->reaches[i].loaded |= loaded;
		if (!loaded)
			choices->reaches[i].module = function->module;
	}
	if (wished || selects(&choices->roots, function, &unused) ||
	    selects(&choices->triggered, function, &unused))
		choice.favoured = true;
	else if (!selects(&choices->filter, function, &choice.favoured))
		return;
	if (selects(&choices->notrace, function, &unused))
		return;
	choice.braces = selects(&choices->braces, function, &unused);
	choices->list = grow(choices->list, choices->count, sizeof(choice));
	choices->list[choices->count++] = choice;
}

/* If @module is not loaded, considers the functions in its file. */
static void await_module(struct choices *choices, const char *module)
{
	struct traceables unloaded = { 0 };
	size_t i;

	if (!module)
		return;
	for (i = 0; i < choices->nr_awaited; i++) {
		if (!strcmp(choices->awaited[i], module))
			return;
	}
	choices->awaited = grow(choices->awaited, choices->nr_awaited, sizeof(char *));
	choices->awaited[choices->nr_awaited] = xstrdup(module);
	traceables_add_unloaded(&unloaded, choices->typedb,
				choices->awaited[choices->nr_awaited++]);
	for (i = 0; i < unloaded.count; i++)
		consider(choices, &unloaded.functions[i], false);
	traceables_free(&unloaded);
}

static void await_modules(struct choices *choices)
{
	const struct wishes *wishes = choices->wishes;
	size_t i;

	for (i = 0; i < choices->filter.count; i++)
		await_module(choices, choices->filter.patterns[i].module);
	for (i = 0; i < choices->roots.count; i++)
		await_module(choices, choices->roots.patterns[i].module);
	for (i = 0; i < choices->triggered.count; i++)
		await_module(choices, choices->triggered.patterns[i].module);
	for (i = 0; i < wishes->count; i++)
		await_module(choices, wishes->list[i].pattern.module);
	for (i = 0; i < wishes->nr_paths; i++) {
		char *module = module_of_path(wishes->paths[i]);

		await_module(choices, module);
		free(module);
	}
}

static int by_name(const void *a, const void *b)
{
	const struct traceable *x = &((const struct choice *)a)->function;
	const struct traceable *y = &((const struct choice *)b)->function;

	return strcmp(image_of(x), image_of(y)) ?: strcmp(x->name, y->name);
}

static void drop_unfavoured(struct choices *choices)
{
	size_t kept = 0, i;

	for (i = 0; i < choices->count; i++) {
		if (choices->list[i].favoured)
			choices->list[kept++] = choices->list[i];
	}
	if (kept < choices->count && typedb_unit(choices->typedb, KFT_KERNEL_NAME, NULL))
		complain("over %d functions are traced, so strings and values on the stack are read only for roots, modules and functions named without a glob",
			 FUNCTIONS_MAX);
	choices->count = kept;
}

void choices_make(struct choices *choices, const struct traceables *all,
		  const struct settings *wanted)
{
	size_t i;

	choices->reaches = xcalloc(choices->wishes->count, sizeof(*choices->reaches));
	read_patterns(choices, &choices->filter, wanted->text[SETTING_FILTER]);
	read_patterns(choices, &choices->roots, wanted->text[SETTING_ROOTS]);
	read_patterns(choices, &choices->notrace, wanted->text[SETTING_NOTRACE]);
	for (i = 0; i < all->count; i++)
		consider(choices, &all->functions[i], true);
	await_modules(choices);
	if (choices->count > FUNCTIONS_MAX)
		drop_unfavoured(choices);
	if (choices->cloned)
		qsort(choices->cloned, choices->nr_cloned, sizeof(char *), by_text);
	if (choices->list)
		qsort(choices->list, choices->count, sizeof(*choices->list), by_name);
}

size_t choices_namesakes(const struct choices *choices, size_t first)
{
	size_t end = first + 1;

	while (end < choices->count && !by_name(&choices->list[first], &choices->list[end]))
		end++;
	return end - first;
}

void choices_free(struct choices *choices)
{
	while (choices->nr_awaited)
		free(choices->awaited[--choices->nr_awaited]);
	free(choices->awaited);
	while (choices->nr_cloned)
		free(choices->cloned[--choices->nr_cloned]);
	free(choices->cloned);
	free(choices->filter.patterns);
	free(choices->roots.patterns);
	free(choices->notrace.patterns);
	free(choices->braces.patterns);
	free(choices->triggered.patterns);
	free(choices->list);
	free(choices->reaches);
}
