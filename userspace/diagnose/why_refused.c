// SPDX-License-Identifier: GPL-2.0
/* Explains the patterns of a capture that match no traceable function. */
#include "base/memory.h"
#include "base/message.h"
#include "control/system.h"
#include "diagnose/why.h"
#include "symbols/patterns.h"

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

static void explain(struct inquiry *inquiry, const struct kft_pattern *pattern)
{
	struct answers answers = { 0 };

	/* It is no error for a pattern to name a module that is not loaded yet. */
	if (pattern->remove || has_match(&inquiry->traceables, pattern->name, pattern->module) ||
	    !has_match(&inquiry->symbols, "*", pattern->module))
		return;
	why(inquiry, pattern, &answers);
	for (size_t i = 0; i < answers.count; i++)
		complain("nothing to trace for '%s': %s" MORE "%s", shown(pattern->name),
			 answers.answers[i].sentence, answers.answers[i].advice);
	answers_free(&answers);
}

void why_refused(const struct settings *wanted, const struct wishes *wishes, const char *verb)
{
	struct inquiry inquiry = {
		.verb = verb,
		.debuginfo = (const char *const *)wishes->paths,
		.nr_debuginfo = wishes->nr_paths,
	};
	struct pattern_list list = { 0 };

	patterns_collect(&list, wanted->text[SETTING_FILTER], NULL);
	patterns_collect(&list, wanted->text[SETTING_ROOTS], NULL);
	patterns_collect(&list, wanted->text[SETTING_NOTRACE], NULL);
	if (system_tracefs() && !inquiry_open(&inquiry)) {
		for (size_t i = 0; i < list.count; i++)
			explain(&inquiry, &list.patterns[i]);
	}
	inquiry_close(&inquiry);
	free(list.patterns);
}
