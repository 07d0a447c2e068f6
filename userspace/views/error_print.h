/* SPDX-License-Identifier: GPL-2.0 */
/* One site of views/error_sites.h, as text and as JSON. */
#ifndef VIEWS_ERROR_PRINT_H
#define VIEWS_ERROR_PRINT_H

#include "views/error_sites.h"

#define SITE_LOG_MAX	(2 * LOG_LINES_MAX)

enum site_kind {
	SITE_UNKNOWN,		/* the origin was given the error as an argument */
	SITE_OF_RETURN,
	SITE_OF_CONVERTER,	/* the only call in its trail is the chain's converter */
};

struct log_line {
	struct bytes text;
	u64 func;		/* the caller that printed it afterwards, or 0 under the origin */
	u64 count;
};

struct site {
	enum site_kind kind;
	struct failure failure;	/* a result in its trail is known only if all had the same */
	u64 count;
	size_t order;
	struct log_line log[SITE_LOG_MAX];
	size_t nr_log_lines;
	u64 log_omitted;
	struct bytes text;	/* its source lines as printed, terminated */
};

/* Fills in @site->text, with lines of text or with members of JSON. */
void site_render(struct site_printer *printer, struct site *site, bool as_json);

void site_print(struct site_printer *printer, const struct site *site, bool with_count);
void site_print_json(struct site_printer *printer, const struct site *site, struct json *json);

#endif /* VIEWS_ERROR_PRINT_H */
