/* SPDX-License-Identifier: GPL-2.0 */
/* Runs the view of "errors" for a test. */
#ifndef TESTS_EXPLAIN_H
#define TESTS_EXPLAIN_H

#include "views/errors.h"

/* Closes @source, and returns the output. That and *@messages last until the next use. */
const char *explain_errors(struct source *source, struct errors_options *options,
			   const char **messages);

#endif /* TESTS_EXPLAIN_H */
