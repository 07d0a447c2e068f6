// SPDX-License-Identifier: GPL-2.0
#include "base/array.h"
#include "calls/coverage.h"
#include "calls/funcs.h"
#include "trace/metadata.h"

static bool has_condition(const struct kft_pattern *pattern, const char *line)
{
	for (size_t i = 0; pattern->spec && i + 2 < pattern->spec_size; i++) {
		const char *at = pattern->spec + i;

		if (!strncmp(at, "if", 2) && strchr(" \t(", at[2]) && strchr("{ \t;,", at[-1]))
			return true;
	}
	return false;
}

/* Adds the patterns of @text to @list. A rule that cannot be parsed may have left out any call. */
static void add_rules(struct coverage *coverage, struct pattern_list *list, const char *text)
{
	coverage->blind |= !patterns_collect(list, text, NULL);
}

static u64 setting_number(const struct bytes *metadata, const char *key)
{
	return strtoull(metadata_get(metadata, key) ?: "0", NULL, 10);
}

void coverage_read(struct coverage *coverage, const struct bytes *metadata)
{
	const char *filter = metadata_get(metadata, "setting:filter");
	const char *roots = metadata_get(metadata, "setting:roots");
	char *rest = xstrdup(metadata_get(metadata, "functions") ?: ""), *line;

	*coverage = (struct coverage){
		.metadata = metadata,
		.text = rest,
		.max_depth = setting_number(metadata, "setting:max_graph_depth"),
		.some_calls = setting_number(metadata, "setting:max_calls"),
		.some_tasks = *(metadata_get(metadata, "setting:tasks") ?: ""),
		.is_dump = strcmp(metadata_get(metadata, "argument") ?: "record", "record"),
		.blind = setting_number(metadata, "setting:options/count"),
	};
	while ((line = strsep(&rest, "\n"))) {
		/* With a module yet to come, the rules alone say what it will have traced. */
		if (!strncmp(line, FUNCTIONS_PENDING, strlen(FUNCTIONS_PENDING)))
			add_rules(coverage, &coverage->pending, line + strlen(FUNCTIONS_PENDING));
		else if (*line)
			array_add(coverage->attached, coverage->nr_attached, line);
	}
	array_sort(coverage->attached, coverage->nr_attached, by_text);
	add_rules(coverage, &coverage->filter, filter);
	add_rules(coverage, &coverage->notrace, metadata_get(metadata, "setting:notrace"));
	add_rules(coverage, &coverage->roots, roots);
	patterns_collect(&coverage->conditional, filter, has_condition);
	patterns_collect(&coverage->conditional, roots, has_condition);
}

void coverage_prune(struct coverage *coverage, const struct pruning *pruning)
{
	coverage->pruning = pruning;
	if (pruning->max_depth && pruning->max_depth < (coverage->max_depth ?: ~0ULL))
		coverage->max_depth = pruning->max_depth;
}

void coverage_free(struct coverage *coverage)
{
	free(coverage->text);
	free(coverage->attached);
	patterns_free(&coverage->pending);
	patterns_free(&coverage->filter);
	patterns_free(&coverage->notrace);
	patterns_free(&coverage->conditional);
	patterns_free(&coverage->roots);
}

static bool is_attached(const struct coverage *coverage, const char *name, const char *module)
{
	char *line __free(free) = func_label(name, 0, module);

	return array_find(&line, coverage->attached, coverage->nr_attached, by_text);
}

static bool is_set(const struct pattern_list *list)
{
	return list && list->count;
}

bool coverage_has(const struct coverage *coverage, const char *name, const char *module,
		  bool hookable, bool called)
{
	const char *image = module ?: KFT_KERNEL_NAME;

	if (coverage->blind || patterns_match(&coverage->conditional, name, image) ||
	    (is_set(coverage->chosen) && !patterns_match(coverage->chosen, name, image)))
		return false;
	if (coverage->pruning && (patterns_match(&coverage->pruning->notrace, name, image) ||
				  patterns_match(&coverage->pruning->conditional, name, image)))
		return false;
	if (called || is_attached(coverage, name, module))
		return true;
	return hookable && patterns_match(&coverage->pending, name, image) &&
	       patterns_match(&coverage->filter, name, image) &&
	       !patterns_match(&coverage->notrace, name, image);
}

bool coverage_is_rooted(const struct coverage *coverage)
{
	return is_set(&coverage->roots) || is_set(coverage->chosen_roots);
}

bool coverage_has_root(const struct coverage *coverage, const char *name, const char *module)
{
	const char *image = module ?: KFT_KERNEL_NAME;

	return (!is_set(&coverage->roots) || patterns_match(&coverage->roots, name, image)) &&
	       (!is_set(coverage->chosen_roots) ||
		patterns_match(coverage->chosen_roots, name, image));
}
