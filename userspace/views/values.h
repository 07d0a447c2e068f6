/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Arguments and return values. No view looks at them but through these, which
 * put no more than VALUES_MAX bytes, or through source_result().
 */
#ifndef VIEWS_VALUES_H
#define VIEWS_VALUES_H

#include "trace/source.h"

#define VALUES_MAX	8192

/* "(a=1, b=2)", or nothing if no argument was recorded. */
char *put_args_text(struct source *source, char *at, const struct kft_event *entry);

/* The value, then what was read at return; or nothing if there is neither. */
char *put_result_text(struct source *source, char *at, const struct kft_event *exit);

/* Members of an object, each after a comma. */
char *put_args_json(struct source *source, char *at, const struct kft_event *entry);
char *put_result_json(struct source *source, char *at, const struct kft_event *exit);

/* Whether two entries, or two exits, of one function show the same values. */
bool values_alike(struct source *source, const struct kft_event *a, const struct kft_event *b);

#endif /* VIEWS_VALUES_H */
