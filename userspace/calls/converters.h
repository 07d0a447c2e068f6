/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Recognizes converters: calls that fail only because they were given an error to translate, as
 * blk_status_to_errno() is. They are known by their prototypes and arguments, not by their names.
 */
#ifndef CALLS_CONVERTERS_H
#define CALLS_CONVERTERS_H

#include "calls/conventions.h"

/* Whether the call of @entry, which failed with @result, was given an error from anywhere. */
bool is_converter(struct source *source, const struct kft_event *entry,
		  const struct result *result);

/* Whether it was given @error, the result of an earlier call. */
bool converts_error(struct source *source, const struct kft_event *entry,
		    const struct result *error, const struct result *result);

/* Whether an argument is a failure of a status type, or an errno by its name and value. */
bool given_error(struct conventions *conventions, struct source *source,
		 const struct kft_event *entry, struct result *error);

#endif /* CALLS_CONVERTERS_H */
