/* SPDX-License-Identifier: GPL-2.0 */
/* One chain of "errors", as text and as JSON. */
#ifndef VIEWS_ERROR_CHAIN_H
#define VIEWS_ERROR_CHAIN_H

#include "base/json.h"
#include "calls/findings.h"

/* One line of a chain. */
struct step {
	const struct kft_event *entry;	/* NULL in a gap mark and in a hand-off */
	const struct kft_event *exit;
	const struct result *result;	/* NULL in a caller that was still running */
	const struct route *handoff;
	unsigned int rounds;	/* how often the way had led to an equal hand-off, not shown */
	bool untraced;		/* this is not the call of @entry, but the function that made it */
};

/* The calls from the top down to the origin of an error. */
struct chain {
	enum outcome outcome;
	struct step *steps;
	size_t count;
	struct step converter;	/* the call that translated the error for the origin, or zeroed */
	bool only_given;	/* that call did not translate it, but had it as an argument */
	const char *error;	/* at the origin */
	bool guessed, routine;
};

/* The chain points into @finding. The caller frees its @steps. */
struct chain chain_of(const struct finding *finding);

/* Appends a text that is equal for chains with the same functions, errors and outcome. */
void chain_key(struct source *source, const struct chain *chain, struct bytes *key);

/* Both leave out the count. The second prints the members of an object. */
void chain_print(struct source *source, const struct chain *chain, struct writer *out);
void chain_print_json(struct source *source, const struct chain *chain, struct writer *out);

#endif /* VIEWS_ERROR_CHAIN_H */
