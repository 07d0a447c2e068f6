/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What "errors" shows under a chain: where in the origin its failures happened, and what they
 * logged. Failures with the same last call and the same possible lines are one site.
 */
#ifndef VIEWS_ERROR_SITES_H
#define VIEWS_ERROR_SITES_H

#include "views/error_chain.h"
#include "views/error_lines.h"

/* The sites of one chain. It starts zeroed. */
struct sites {
	struct site **all;
	size_t count;
	struct map by_calls;
};

/* The user sets @out and the start of @finder, and zeroes the rest. */
struct site_printer {
	struct line_finder finder;	/* its @lines may be NULL */
	struct writer *out;
	const struct image *without_dwarf;	/* the first of an origin that was printed */
};

void sites_add(struct sites *sites, const struct chain *chain, const struct finding *finding);
void sites_free(struct sites *sites);

/* Prints lines of text, or adds a member to @json if that is not NULL. */
void sites_print(struct site_printer *printer, struct sites *sites, struct json *json);

#endif /* VIEWS_ERROR_SITES_H */
