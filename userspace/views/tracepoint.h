/* SPDX-License-Identifier: GPL-2.0 */
/* Prints the hits of tracepoints and the lines of the kernel's log. */
#ifndef VIEWS_TRACEPOINT_H
#define VIEWS_TRACEPOINT_H

#include "base/json.h"
#include "trace/source.h"

/* Prints "NAME: TEXT" for a TRACEPOINT, or "log: TEXT" for a LOG, escaped and with no newline. */
void put_tracepoint_or_log(struct writer *out, struct source *source,
			   const struct kft_event *event);

/* Adds the members that follow those of the task, for either kind. */
void json_tracepoint_or_log(struct json *json, struct source *source,
			    const struct kft_event *event);

#endif /* VIEWS_TRACEPOINT_H */
