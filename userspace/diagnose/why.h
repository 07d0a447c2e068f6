/* SPDX-License-Identifier: GPL-2.0 */
/* Whether a function can be traced, why not, and what to do about it. */
#ifndef DIAGNOSE_WHY_H
#define DIAGNOSE_WHY_H

#include "base/array.h"
#include "control/settings.h"
#include "control/traceable.h"
#include "control/tracepoints.h"
#include "debuginfo/func_names.h"
#include "rules/arg_specs.h"

/* The lists of functions and the debug info from which why() answers. */
struct why_context {
	const char *verb;	/* for the advice: "record" or "start" */
	struct strings debuginfo;
	/* why_context_open() fills in these. */
	struct traceables traceables;
	struct traceables symbols;	/* every function, traceable or not */
	struct func_names names;	/* the same by address, to find aliases */
	struct available_events events;
	struct typedb *typedb;
};

int why_context_open(struct why_context *context);
void why_context_close(struct why_context *context);

/* Takes over @text, which is laid out as /proc/kallsyms is. */
void why_context_parse_symbols(struct why_context *context, char *text);

struct answer {
	const char *kind;	/* one word, such as "inlined": the JSON key "verdict" */
	char *module;		/* NULL for the kernel, or if it is about none */
	char *detail;		/* a sentence about the function: "it was inlined into f" */
	char *advice;
	char **names;		/* the callers, clones, images or suggestions that it mentions */
	size_t nr_names;
};

/* Starts zeroed. */
struct answers {
	struct answer *answers;
	size_t count;
	bool traceable;
};

/* Gives at least one answer. */
void why(struct why_context *context, const struct kft_pattern *pattern, struct answers *answers);

/* Answers if @pattern, spelt as for -e, selects any tracepoint. Returns whether it does. */
bool why_tracepoint(const struct why_context *context, const char *pattern,
		    struct answers *answers);

void answers_free(struct answers *answers);

/* For use after the module has refused @wanted: explains each pattern that matches nothing. */
void why_refused(const struct settings *wanted, const struct arg_specs *specs, const char *verb);

#endif /* DIAGNOSE_WHY_H */
