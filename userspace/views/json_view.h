/* SPDX-License-Identifier: GPL-2.0 */
/* What the files of "report --json" share with each other and with the tables of "export". */
#ifndef VIEWS_JSON_VIEW_H
#define VIEWS_JSON_VIEW_H

#include "views/event_format.h"
#include "views/views.h"

struct json_view {
	struct calls calls;	/* first, so that a callback can cast to this struct */
	struct json json;
	struct source *source;
	struct lines *lines;
	struct task_label labels[TASK_LABELS];
};

/* Opens the object of an event, and writes the members that every kind has. */
void json_begin_event(struct json_view *view, const char *type, const struct kft_event *event);

/* The first writes the line of the header. The second leaves its object open. */
void json_write_header(struct json *json, const struct source *source);
void json_begin_header(struct json *json, const struct source *source);

/* Adds the function, the caller and the arguments of @entry. */
void json_put_entry(struct json_view *view, const struct kft_event *entry);

/* Adds the registers, the source line and the stacks of @event, where it has them. */
void json_put_attachments(struct json_view *view, const struct kft_event *event);

/* Does the same, and ends the line. */
void json_end_event(struct json_view *view, const struct kft_event *event);

/*
 * Opens the object of the current event of @view->calls, and writes all its members. Writes nothing
 * and returns false for a SCHED, a HANDOFF or an unknown kind.
 */
bool json_begin_kind(struct json_view *view, const struct kft_event *event);

/* Adds "func" and "module". */
void json_put_symbol(struct json *json, const struct symbol *symbol, u64 address);

void json_put_stack(struct json_view *view, const struct kft_event *event);

/* Each of these writes a whole line, for the current event of @view->calls. */
void json_write_sched(struct json_view *view, const struct kft_event *event);
void json_write_step(struct json_view *view, const struct kft_event *event);

/* Writes a line for @handoff if it never ran. This is the @handoff_end of the view's calls. */
void json_write_never_ran(struct calls *calls, struct handoff *handoff);

#endif /* VIEWS_JSON_VIEW_H */
