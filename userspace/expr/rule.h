/* SPDX-License-Identifier: GPL-2.0 */
/* Builds the fetch spec of one function: the part of its filter rule that is in braces. */
#ifndef EXPR_RULE_H
#define EXPR_RULE_H

#include "expr/scope.h"

enum spec_kind { SPEC_ARG, SPEC_OUT, SPEC_IF };

struct rule_value {
	char *name;
	char *fetch;
	enum read_time { READ_AT_ENTRY, READ_AT_RETURN, READ_ON_RETRY } when;
	bool counted;		/* it ends in '@' and a count */
	bool may_retry;		/* it is a string that can be found again at return */
};

/* Starts zeroed but for the first three fields. */
struct rule {
	struct scope scope;
	const char *build_id;	/* the only build of the module that the rule fits, or NULL */
	bool has_registers;	/* the argument registers are sure to be recorded */
	struct rule_value *values;
	size_t nr_values;
	u64 bytes[2];		/* what the values take in a record, at entry and at return */
	char *condition;
};

/* Adds an expression or a condition. Returns 0, or -EINVAL if the module would not take it. */
int rule_add(struct rule *rule, enum spec_kind kind, const char *text,
	     struct kft_parse_error *error);

/*
 * Adds the arguments and the result that the registers alone do not give, as far as they fit in a
 * record. With @returns, strings are read again at return if their page was missing at entry.
 * Returns the name of a value that did not fit, or NULL.
 */
const char *rule_add_signature(struct rule *rule, bool returns);

/* Whether @rule records nothing but argument registers, which is the module's cheapest path. */
static inline bool rule_is_plain(const struct rule *rule)
{
	return !rule->nr_values && !rule->condition;
}

/* What goes between the braces, for the caller to free; NULL if the default does the same. */
char *rule_text(const struct rule *rule);

void rule_free(struct rule *rule);

#endif /* EXPR_RULE_H */
