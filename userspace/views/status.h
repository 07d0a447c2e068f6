/* SPDX-License-Identifier: GPL-2.0 */
/* Prints a result that is an errno, or a status such as a blk_status_t, by its name. */
#ifndef VIEWS_STATUS_H
#define VIEWS_STATUS_H

#include "trace/source.h"
#include "views/typed.h"

/* Prints the @result of @exit as text, or returns false and prints nothing if it is neither. */
bool print_status(struct printer *printer, struct source *source, const struct kft_event *exit,
		  const struct value *result);

/* Adds the members that name @result to an object, if it is either. */
void json_status(struct json *json, struct source *source, const struct kft_event *exit,
		 const struct value *result);

#endif /* VIEWS_STATUS_H */
