// SPDX-License-Identifier: GPL-2.0
/* The answer of why() for a name that is a tracepoint's. */
#include "base/message.h"
#include "diagnose/why.h"

/* The kernel's source calls the tracepoint NAME as trace_NAME(). */
#define CALL_PREFIX	"trace_"

static void collect(const struct strings *all, const char *pattern, struct answer *answer)
{
	for (size_t i = 0; i < all->count; i++) {
		if (event_matches(pattern, all->all[i]))
			array_add(answer->names, answer->nr_names, xstrdup(all->all[i]));
	}
}

bool why_tracepoint(const struct why_context *context, const char *pattern, struct answers *answers)
{
	struct answer answer = { .kind = "tracepoint" };
	const char *quote;

	collect(&context->events.names, pattern, &answer);
	if (!answer.nr_names && !strncmp(pattern, CALL_PREFIX, strlen(CALL_PREFIX))) {
		pattern += strlen(CALL_PREFIX);
		collect(&context->events.names, pattern, &answer);
	}
	if (!answer.nr_names)
		return false;
	if (answer.nr_names == 1) {
		pattern = answer.names[0];
		answer.detail = xasprintf("it is the tracepoint %s, which -e records", pattern);
	} else {
		answer.detail = xasprintf("it stands for %zu tracepoints, such as %s, which -e records",
					  answer.nr_names, answer.names[0]);
	}
	quote = strpbrk(pattern, "*?[") ? "'" : "";
	answer.advice = printable(xasprintf("try: kftrace %s -e %s%s%s", context->verb, quote, pattern,
					    quote));
	/* An earlier answer is about a function of this name, which still cannot be traced. */
	answers->traceable = !answers->count;
	array_add(answers->answers, answers->count, answer);
	return true;
}
