/* SPDX-License-Identifier: GPL-2.0 */
/* Prints a result that is judged to be an errno by its name. */
#ifndef VIEWS_STATUS_H
#define VIEWS_STATUS_H

#include "trace/source.h"
#include "views/typed.h"

/* Prints the @result of @exit as text, or returns false and prints nothing if it is no errno. */
bool print_status(struct printer *printer, struct source *source, const struct kft_event *exit,
		  const struct value *result);

/* Adds the members that name the errno to an object, if @result is one. */
void json_status(struct json *json, struct source *source, const struct kft_event *exit,
		 const struct value *result);

#endif /* VIEWS_STATUS_H */
