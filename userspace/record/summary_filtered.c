// SPDX-License-Identifier: GPL-2.0
/* Reports the calls that options kept out of a recording, and the functions that had no calls. */
#include "base/array.h"
#include "base/message.h"
#include "record/summary.h"
#include "rules/capture_patterns.h"
#include "rules/compiler.h"
#include "trace/metadata.h"

#define NAMES_SHOWN	6
#define COUNTS_SHOWN	8

/* One line of the module's file "filtered". */
struct filtered {
	u64 calls;
	const char *reason;
	const char *function;	/* "name" or "name [module]"; "*" stands for many */
};

struct filtered_list {
	char *text;
	struct filtered *all;	/* the most calls first */
	size_t count;
};

/* The first few of some names, for a message. */
struct name_list {
	struct bytes text;
	size_t count;
};

static int by_calls(const void *a, const void *b)
{
	const struct filtered *x = a, *y = b;

	return descending(x->calls, y->calls) ?: strcmp(x->function, y->function);
}

static struct filtered_list parse_filtered(const char *text)
{
	struct filtered_list list = { .text = xstrdup(text) };
	char *rest = list.text, *line;

	while ((line = strsep(&rest, "\n"))) {
		u64 calls = strtoull(strsep(&line, " "), NULL, 10);
		const char *reason = strsep(&line, " ");

		if (!line)
			continue;
		array_add(list.all, list.count, (struct filtered){ calls, reason, line });
	}
	array_sort(list.all, list.count, by_calls);
	return list;
}

static void report_count(const struct summary *summary, const struct filtered *filtered)
{
	const char *tasks = *summary->task_options ? summary->task_options :
						     "the rule against tracing kftrace";
	const struct {
		const char *reason, *option, *detail;
	} reasons[] = {
		{ "tasks", tasks, ": other tasks made them" },
		{ "tasks_irq", tasks, ": their interrupts landed on other tasks" },
		{ "condition", "--if", "" },
		{ "roots", "-g", ": they were outside every root" },
		{ "max_graph_depth", "--max-graph-depth", "" },
		{ "max_calls", "--count", "" },
		{ filtered->reason, filtered->reason, "" },
	}, *found = reasons;

	while (strcmp(found->reason, filtered->reason))
		found++;
	complain("%llu call%s of %s left out by %s%s", filtered->calls, plural(filtered->calls),
		 strcmp(filtered->function, "*") ? filtered->function : "other functions",
		 found->option, found->detail);
}

static void report_counts(const struct summary *summary, const struct filtered_list *list)
{
	size_t shown = 0, i;
	u64 others = 0;

	for (i = 0; i < list->count; i++) {
		const struct filtered *filtered = &list->all[i];

		/* The recorder's own calls are no loss, unless they are all that there were. */
		if (!*summary->task_options && !strcmp(filtered->reason, "tasks") &&
		    used_symbols_calls(&summary->recording->used_symbols, filtered->function))
			continue;
		if (shown++ < COUNTS_SHOWN)
			report_count(summary, filtered);
		else
			others += filtered->calls;
	}
	if (others)
		complain("%llu more call%s left out; the module's file 'filtered' lists them", others,
			 plural(others));
}

/* Whether the module saw a call of @function, recorded or not. */
static bool was_called(const struct summary *summary, const struct filtered_list *list,
		       const char *function)
{
	size_t i;

	for (i = 0; i < list->count; i++) {
		if (!strcmp(list->all[i].function, function) || !strcmp(list->all[i].function, "*"))
			return true;
	}
	return used_symbols_calls(&summary->recording->used_symbols, function);
}

static bool module_was_called(const struct summary *summary, const struct filtered_list *list)
{
	const struct used_symbols *used = &summary->recording->used_symbols;
	bool called = false;
	size_t i;

	for (i = 0; i < used->nr_counts; i++)
		called |= !!strchr(used->counts[i]->name, '[');
	for (i = 0; i < list->count; i++)
		called |= !!strchr(list->all[i].function, '[');
	return called;
}

static void name_list_add(struct name_list *name_list, const char *name)
{
	if (name_list->count < NAMES_SHOWN)
		bytes_printf(&name_list->text, "%s%s", name_list->count ? ", " : "", name);
	else if (name_list->count == NAMES_SHOWN)
		bytes_printf(&name_list->text, ", ...");
	name_list->count++;
}

/* Cuts "name [module]" in two, and returns the module. */
static const char *split_module(char *line)
{
	char *module = strstr(line, " [");

	if (!module)
		return KFT_KERNEL_NAME;
	*module = '\0';
	module += strlen(" [");
	module[strcspn(module, "]")] = '\0';
	return module;
}

static void report_uncalled(const struct summary *summary, const struct filtered_list *list)
{
	bool incomplete = stats_number(summary->stats, "lost") || summary->foreign_writes ||
			  stats_number(summary->stats, "overwritten") ||
			  summary->modules_not_followed;
	const char *verb = incomplete ? "not seen" : "never called";
	const char *root_rules = summary->settings->text[SETTING_ROOTS];
	struct pattern_list named __cleanup(patterns_free) = { 0 };
	struct pattern_list named_roots __cleanup(patterns_free) = { 0 };
	char *copy __free(free) = xstrdup(summary->functions), *rest = copy, *line;
	struct name_list functions = { 0 }, roots = { 0 };
	size_t attached = 0;

	capture_patterns(&named, summary->settings, NULL, PATTERNS_FILTER | PATTERNS_ONLY_NAMED);
	capture_patterns(&named_roots, summary->settings, NULL,
			 PATTERNS_ROOTS | PATTERNS_ONLY_NAMED);
	while ((line = strsep(&rest, "\n"))) {
		const char *module;

		if (!strncmp(line, FUNCTIONS_PENDING, strlen(FUNCTIONS_PENDING)) &&
		    !strstr(line, COMPILED_RULE) && !module_was_called(summary, list))
			complain("'%s' was waiting for its module to load, and gave no call",
				 shown(line + strlen(FUNCTIONS_PENDING)));
		if (!*line || *line == '#')
			continue;
		attached++;
		if (was_called(summary, list, line))
			continue;
		module = split_module(line);
		if (patterns_match(&named_roots, line, module))
			name_list_add(&roots, line);
		else if (patterns_match(&named, line, module))
			name_list_add(&functions, line);
	}
	if (roots.count)
		complain("%zu root%s %s: %s", roots.count, plural(roots.count), verb,
			 (char *)roots.text.data);
	if (functions.count)
		complain("%zu of %zu attached function%s %s: %s", functions.count, attached,
			 plural(attached), verb, (char *)functions.text.data);
	if (attached && !roots.count && !functions.count && !list->count &&
	    !summary->recording->used_symbols.nr_counts)
		complain("no call of %s was recorded", *root_rules ? "a root" : "an attached function");
	bytes_free(&functions.text);
	bytes_free(&roots.text);
}

void summary_print_filtered(const struct summary *summary)
{
	struct filtered_list list = parse_filtered(summary->filtered);

	if (!*summary->functions && !settings_trace_events(summary->settings))
		complain("no function was attached: -n or '!' takes away all that -l names");
	report_counts(summary, &list);
	report_uncalled(summary, &list);
	free(list.all);
	free(list.text);
}
