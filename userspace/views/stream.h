/* SPDX-License-Identifier: GPL-2.0 */
/* The selected events one by one, for views that do not nest them. */
#ifndef VIEWS_STREAM_H
#define VIEWS_STREAM_H

#include "views/views.h"

struct event_stream {
	struct calls calls;	/* first, so that a callback finds the stream */
	struct selection *selection;
	bool selected;		/* this and the next are of the event at hand */
	bool under_gap_mark;	/* it is a CALL whose parent is not known */
};

void event_stream_start(struct event_stream *stream, struct source *source,
			struct view_options *options);

/* NULL at the end. Only an EXIT has a duration, so a selection by duration gives no CALL. */
const struct kft_event *event_stream_next(struct event_stream *stream);

void event_stream_finish(struct event_stream *stream);

#endif /* VIEWS_STREAM_H */
