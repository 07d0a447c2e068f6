// SPDX-License-Identifier: GPL-2.0
#include "views/stream.h"

static void judge(struct calls *calls, const struct kft_event *event, struct call *call)
{
	struct event_stream *stream = (struct event_stream *)calls;

	stream->selected = selection_has(stream->selection, calls->ahead.source, event, call) &&
			   (event->type == KFT_REC_LOST ||
			    selection_has_duration(stream->selection, event->duration_ns));
	stream->under_gap_mark = false;
}

static void on_begin(struct calls *calls, struct track *track, struct call *call)
{
	struct event_stream *stream = (struct event_stream *)calls;

	if (call->is_gap_mark)
		return;
	judge(calls, &call->entry.event, call);
	stream->under_gap_mark = call->parent && call->parent->is_gap_mark;
}

static void on_end(struct calls *calls, struct track *track, struct call *call, enum call_end how,
		   const struct kft_event *exit)
{
	if (exit)
		judge(calls, exit, call);
}

static void on_orphan(struct calls *calls, struct track *track, const struct kft_event *exit)
{
	judge(calls, exit, track->top);
}

static void on_other(struct calls *calls, const struct kft_event *event)
{
	judge(calls, event, NULL);
}

void event_stream_start(struct event_stream *stream, struct source *source,
			struct view_options *options)
{
	static const struct calls_ops ops = {
		.begin = on_begin, .end = on_end, .orphan = on_orphan, .other = on_other,
	};

	*stream = (struct event_stream){
		.calls = { .ops = &ops, .ahead = { .source = source, .frames = options->frames } },
		.selection = &options->selection,
	};
}

const struct kft_event *event_stream_next(struct event_stream *stream)
{
	const struct kft_event *event;

	do {
		event = calls_next(&stream->calls);
	} while (event && !stream->selected);
	return event;
}

void event_stream_finish(struct event_stream *stream)
{
	calls_finish(&stream->calls);
}
