/* SPDX-License-Identifier: GPL-2.0 */
/* The view of "errors". It prints each distinct chain of calls down to an error, with a count. */
#ifndef VIEWS_ERRORS_H
#define VIEWS_ERRORS_H

#include "base/writer.h"
#include "calls/conventions.h"
#include "calls/selection.h"
#include "debuginfo/lines.h"

struct errors_options {
	struct conventions conventions;
	struct selection selection;	/* of requests */
	struct lines *lines;	/* or NULL, for no source lines and no hints */
	bool all;		/* show handled errors even if there are others */
	bool json;
};

/* Returns -1 if the source has no returns, and so cannot show errors. */
int view_errors(struct source *source, struct errors_options *options, struct writer *out);

#endif /* VIEWS_ERRORS_H */
