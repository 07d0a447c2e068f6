/* SPDX-License-Identifier: GPL-2.0 */
/* The settings, in the module's syntax, that record what is wanted of one function. */
#ifndef EXPR_RULE_H
#define EXPR_RULE_H

#include "expr/operand.h"

enum wish_kind { WISH_ARG, WISH_OUT, WISH_IF };

struct rule_value {
	char *name;
	char *fetch;
	bool at_return;
};

/* Starts zeroed but for @scope and @build_id. */
struct rule {
	struct scope scope;
	const char *build_id;	/* of the only build that it is good for, or NULL */
	struct rule_value *values;
	size_t nr_values;
	u64 bytes[2];		/* at entry, and at return */
	char *condition;
};

/* Adds an expression or a condition. Returns 0, or -EINVAL if the module would not take it. */
int rule_add(struct rule *rule, enum wish_kind kind, const char *text,
	     struct kft_parse_error *error);

/*
 * Adds what the signature needs beyond the registers, as far as there is room.
 * Returns the name of a parameter or result that had none, or NULL.
 */
const char *rule_add_signature(struct rule *rule, bool returns);

/* What goes between the braces, for the caller to free; NULL if the registers are enough. */
char *rule_text(const struct rule *rule);

void rule_free(struct rule *rule);

#endif /* EXPR_RULE_H */
