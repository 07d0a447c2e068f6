// SPDX-License-Identifier: GPL-2.0
#include "base/memory.h"
#include "base/message.h"
#include "control/system.h"
#include "diagnose/why.h"

static bool has_match(const struct traceables *all, const char *name, const char *module)
{
	size_t i;

	for (i = 0; i < all->count; i++) {
		if (kft_name_matches(name, all->functions[i].name) &&
		    kft_module_matches(module, image_of(&all->functions[i])))
			return true;
	}
	return false;
}

static void explain_line(struct inquiry *inquiry, const char *line)
{
	struct answers answers = { 0 };
	struct kft_parse_error error;
	struct kft_pattern pattern;
	size_t i;

	while (kft_pattern_next(&line, &pattern, &error) > 0) {
		/* A pattern may wait for its module. */
		if (pattern.remove ||
		    has_match(&inquiry->traceables, pattern.name, pattern.module) ||
		    !has_match(&inquiry->symbols, "*", pattern.module))
			continue;
		why(inquiry, &pattern, &answers);
		for (i = 0; i < answers.count; i++)
			complain("nothing to trace for '%s': %s" MORE "%s", shown(pattern.name),
				 answers.answers[i].sentence, answers.answers[i].advice);
		answers_free(&answers);
	}
}

void why_refused(const struct settings *wanted, const struct wishes *wishes, const char *verb)
{
	struct inquiry inquiry = {
		.verb = verb,
		.debuginfo = (const char *const *)wishes->paths,
		.nr_debuginfo = wishes->nr_paths,
	};
	char *text = xasprintf("%s%s%s", wanted->text[SETTING_FILTER] ?: "",
			       wanted->text[SETTING_ROOTS] ?: "",
			       wanted->text[SETTING_NOTRACE] ?: "");
	char *rest = text;

	if (system_tracefs() && !inquiry_open(&inquiry)) {
		while (rest)
			explain_line(&inquiry, strsep(&rest, "\n"));
	}
	inquiry_close(&inquiry);
	free(text);
}
