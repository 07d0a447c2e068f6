// SPDX-License-Identifier: GPL-2.0
#include "base/message.h"
#include "commands/profile_by.h"
#include "rules/arg_specs.h"

/* Returns the pattern that the other options name, to be freed, or NULL. */
static char *implied_func(const char *hist, const struct pattern_list *functions)
{
	const struct kft_pattern *only = NULL;

	/* A label such as "name#2" is no pattern. */
	if (hist)
		return trimmed(hist, strcspn(hist, "#"));
	for (size_t i = 0; i < functions->count; i++) {
		if (!functions->patterns[i].remove && only)
			return NULL;
		if (!functions->patterns[i].remove)
			only = &functions->patterns[i];
	}
	return only ? xasprintf("%s%s%s", only->name, *only->module ? ":mod:" : "", only->module) :
		      NULL;
}

int grouping_parse(struct grouping *grouping, const char *argument, const char *hist,
		   const struct selection *selection)
{
	char *func __free(free) = implied_func(hist, &selection->functions);
	char *whole __free(free) = NULL;
	bool any_func = recorded_name_is_context(argument) && (!func || kft_is_glob(func));
	struct arg_spec spec;

	if (grouping->count == GROUP_BY_MAX)
		return complain("--by can be given at most %d times", GROUP_BY_MAX);
	/* Without its '$', a name would mean the parameter in each function that has such a one. */
	if (any_func)
		whole = xasprintf("*:$%s", argument + (*argument == '$'));
	else if (strchr(argument, ':') || !*argument)
		whole = xstrdup(argument);
	else if (func)
		whole = xasprintf("%s:%s", func, argument);
	else
		return complain("--by '%s': expected FUNCTION:EXPRESSION, as in 'vfs_read:count'" MORE
				"only caller, task, comm, pid, tid and cpu need no function",
				shown(argument));
	if (arg_spec_parse(&spec, "--by", SPEC_ARG, whole))
		return -1;
	grouping->by[grouping->count++] = (struct group_by){
		recorded_expr_new("--by", &spec.pattern, spec.function, spec.text),
		xstrdup(any_func ? argument : spec.text), any_func,
	};
	arg_spec_free(&spec);
	return 0;
}
