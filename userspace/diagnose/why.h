/* SPDX-License-Identifier: GPL-2.0 */
/* Whether a function can be traced, why not, and what to do about it. */
#ifndef DIAGNOSE_WHY_H
#define DIAGNOSE_WHY_H

#include "control/settings.h"
#include "diagnose/why_context.h"
#include "rules/arg_specs.h"

struct answer {
	const char *verdict;	/* one word, for programs */
	char *module;		/* NULL for the kernel, or if it is about none */
	char *sentence;		/* has the function for its subject: "it was inlined into f" */
	char *advice;
	char **names;		/* the callers, clones, images or nearest names that it speaks of */
	size_t nr_names;
};

/* Starts zeroed. */
struct answers {
	struct answer *answers;
	size_t count;
	bool traceable;
};

/* Gives at least one answer. */
void why(struct inquiry *inquiry, const struct kft_pattern *pattern, struct answers *answers);
void answers_free(struct answers *answers);

/* After the module has refused @wanted: a message for each pattern that matches nothing. */
void why_refused(const struct settings *wanted, const struct wishes *wishes, const char *verb);

#endif /* DIAGNOSE_WHY_H */
