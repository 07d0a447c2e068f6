/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The kinds of event that are simply a line of their own, such as tracepoints. With a row in
 * event_kinds.c, a kind shows in JSON, with --flat, and under the call in which it fell.
 */
#ifndef VIEWS_EVENT_KINDS_H
#define VIEWS_EVENT_KINDS_H

#include "base/json.h"
#include "trace/source.h"

struct event_kind {
	const char *json_type;
	/* Prints the text of the line, escaped, with no prefix and no newline. */
	void (*put_text)(struct writer *out, struct source *source, const struct kft_event *event);
	/* Adds the members that only this kind has. */
	void (*put_json)(struct json *json, struct source *source, const struct kft_event *event);
};

/* Returns the row for @event, or NULL. */
const struct event_kind *event_kind_of(const struct kft_event *event);

#endif /* VIEWS_EVENT_KINDS_H */
