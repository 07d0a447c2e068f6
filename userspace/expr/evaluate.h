/* SPDX-License-Identifier: GPL-2.0 */
/* Computes in user space what the module would, from a fetch that kmod/lib has parsed. */
#ifndef EXPR_EVALUATE_H
#define EXPR_EVALUATE_H

#include "kmod/lib/fetch_spec.h"

/* Its user embeds this. Each function here returns 0, or the first other result of @read. */
struct evaluator {
	/* Gives the word of a @fetch that reads memory, or that is no constant or arithmetic. */
	int (*read)(struct evaluator *self, const struct kft_fetch *fetch, u64 *word);
};

/* Gives the number that @fetch means, extended to 64 bits by its type. */
int evaluate_number(struct evaluator *evaluator, const struct kft_fetch *fetch, u64 *number);

/* Runs a @test of two numbers. */
int evaluate_test(struct evaluator *evaluator, const struct kft_test *test, bool *holds);

/* Returns a parser of the text of @spec, which must name no register by its own name. */
struct kft_parser evaluate_parser(struct kft_fetch_spec *spec, struct kft_parse_error *error);

#endif /* EXPR_EVALUATE_H */
