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

static void explain(struct why_context *context, const struct kft_pattern *pattern)
{
	struct answers answers = { 0 };

	/* It is no error for a pattern to name a module that is not loaded yet. */
	if (pattern->remove || has_match(&context->traceables, pattern->name, pattern->module) ||
	    !has_match(&context->symbols, "*", pattern->module))
		return;
	why(context, pattern, &answers);
	for (size_t i = 0; i < answers.count; i++)
		complain("nothing to trace for '%s': %s" MORE "%s", shown(pattern->name),
			 answers.answers[i].detail, answers.answers[i].advice);
	answers_free(&answers);
}

void why_refused(const struct settings *wanted, const struct arg_specs *specs, const char *verb)
{
	struct why_context context = { verb, .debuginfo = specs->paths };
	struct pattern_list list __cleanup(patterns_free) = { 0 };

	patterns_collect(&list, wanted->text[SETTING_FILTER], NULL);
	patterns_collect(&list, wanted->text[SETTING_ROOTS], NULL);
	patterns_collect(&list, wanted->text[SETTING_NOTRACE], NULL);
	if (system_tracefs() && !why_context_open(&context)) {
		for (size_t i = 0; i < list.count; i++)
			explain(&context, &list.patterns[i]);
	}
	why_context_close(&context);
}
