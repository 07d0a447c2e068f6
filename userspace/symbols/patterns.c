// SPDX-License-Identifier: GPL-2.0
/* Parses lists of function patterns, and matches names against them. */
#include "base/array.h"
#include "base/message.h"
#include "symbols/extras.h"
#include "symbols/patterns.h"

static int report_bad_pattern(char *line, const struct kft_parse_error *error)
{
	char *whole __free(free) = xstrdup(shown(line));
	size_t offset = error->at ? (size_t)(error->at - line) : 0;

	/* The caret's column is counted in the escaped text, since that is what the user sees. */
	line[offset] = '\0';
	complain("bad pattern: %s" MORE "%s" MORE "%*s^", error->why, whole,
		 (int)strlen(shown(line)), "");
	return -1;
}

void patterns_append(struct pattern_list *list, struct kft_pattern pattern)
{
	pattern.start = NULL;
	pattern.spec = NULL;
	array_add(list->patterns, list->count, pattern);
}

static int add_line(struct pattern_list *list, char *line)
{
	struct kft_parse_error error;
	struct kft_pattern pattern;
	const char *at = line;
	int got;

	while ((got = kft_pattern_next(&at, &pattern, &error)) > 0)
		patterns_append(list, pattern);
	return got ? report_bad_pattern(line, &error) : 0;
}

int patterns_add(struct pattern_list *list, const char *argument)
{
	char *copy __free(free) = xstrdup(argument), *rest = copy;
	size_t before = list->count;
	int err = 0;

	while (rest && !err)
		err = add_line(list, strsep(&rest, "\n"));
	if (!err && list->count == before)
		return complain("'%s' holds no pattern; give a name, a glob or :mod:MODULE",
				shown(argument));
	return err;
}

bool patterns_collect(struct pattern_list *list, const char *text,
		      bool (*keep)(const struct kft_pattern *pattern, const char *line))
{
	char *copy __free(free) = xstrdup(text ?: ""), *rest = copy;
	struct kft_parse_error error;
	struct kft_pattern pattern;
	const char *line, *at;
	int got, worst = 0;

	while ((line = strsep(&rest, "\n"))) {
		if (is_extra(line))
			continue;
		for (at = line; (got = kft_pattern_next(&at, &pattern, &error)) > 0;) {
			if (!keep || keep(&pattern, line))
				patterns_append(list, pattern);
		}
		worst = MIN(worst, got);
	}
	return !worst;
}

bool pattern_matches(const struct kft_pattern *pattern, const char *name, const char *image)
{
	return kft_name_matches(pattern->name, name) && kft_module_matches(pattern->module, image);
}

bool patterns_match(const struct pattern_list *list, const char *name, const char *image)
{
	size_t i = list->count;

	while (i--) {
		if (pattern_matches(&list->patterns[i], name, image))
			return !list->patterns[i].remove;
	}
	return list->count && list->patterns[0].remove;
}
