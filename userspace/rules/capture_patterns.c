// SPDX-License-Identifier: GPL-2.0
#include "rules/capture_patterns.h"
#include "rules/compiler.h"
#include "rules/link.h"
#include "rules/triggers.h"

static bool is_named(const struct kft_pattern *pattern, const char *line)
{
	return !strstr(line, COMPILED_RULE) && !pattern->remove && !kft_is_glob(pattern->name);
}

static void add(struct pattern_list *list, const struct kft_pattern *pattern, unsigned int flags)
{
	if (!(flags & PATTERNS_ONLY_NAMED) || is_named(pattern, ""))
		patterns_append(list, *pattern);
}

static void add_triggers(struct pattern_list *list, const char *triggers, unsigned int flags)
{
	char *copy __free(free) = xstrdup(triggers ?: ""), *rest = copy;
	struct kft_pattern pattern;

	while (rest && *rest) {
		if (trigger_pattern(strsep(&rest, "\n"), &pattern))
			add(list, &pattern, flags);
	}
}

static void add_link(struct pattern_list *list, const struct link *link, unsigned int flags)
{
	for (int side = LEFT; link->origin == LINK_OPTION && side < link_sides(link); side++)
		add(list, &link->pair.ends[side].pattern, flags);
}

void capture_patterns(struct pattern_list *list, const struct settings *wanted,
		      const struct arg_specs *specs, unsigned int flags)
{
	typeof(&is_named) keep = flags & PATTERNS_ONLY_NAMED ? is_named : NULL;

	if (flags & PATTERNS_FILTER)
		patterns_collect(list, wanted->text[SETTING_FILTER], keep);
	if (flags & PATTERNS_ROOTS)
		patterns_collect(list, wanted->text[SETTING_ROOTS], keep);
	if (flags & PATTERNS_NOTRACE)
		patterns_collect(list, wanted->text[SETTING_NOTRACE], keep);
	for (size_t i = 0; specs && i < specs->count; i++)
		add(list, &specs->list[i].pattern, flags);
	for (size_t i = 0; specs && i < specs->nr_links; i++)
		add_link(list, specs->links[i], flags);
	if (flags & PATTERNS_TRIGGERS)
		add_triggers(list, wanted->text[SETTING_TRIGGERS], flags);
}
